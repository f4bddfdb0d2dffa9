from itertools import count

from tests.support.clock import FakeClock
from tests.support.office import Office


def meet_and_reply(home, crash_at=None):
    """Take a mail through two cards, crashing at one write of a checkpoint. Return each write's number and fate."""
    with Office(home, None, FakeClock()) as office:
        saver, numbers, saved = office.start(busy=[]).services.checkpoints, count(), {}
        put = saver.put

        def put_or_crash(*arguments):
            number = next(numbers)
            saved[number] = number != crash_at
            if number == crash_at:
                raise RuntimeError("crash")
            return put(*arguments)

        saver.put = put_or_crash
        office.receive(body="Could we meet tomorrow at 10:00?")
        for kind in ("meeting", "email"):
            office.work(seconds=9)
            assert office.card.proposal.kind == kind
            office.verdict("accept")
        office.work(seconds=9)
        assert (len(office.sent), office.cards) == (2, [])
    return saved


def test_a_crash_at_any_checkpoint_repeats_nothing_and_loses_no_step(tmp_path, subtests):
    undisturbed = meet_and_reply(tmp_path / "undisturbed")
    assert len(undisturbed) >= 2, "each card waits at a checkpoint"
    for number in undisturbed:
        with subtests.test(crash_at=number):
            saved = meet_and_reply(tmp_path / str(number), crash_at=number)
            assert [each for each in saved if not saved[each]] == [number], "the crash did not happen"
