"""Fit starting weights for the reply score: python -m triage.evals.backtest.fit FOLDER OUT.json

FOLDER holds pairs of NAME.mbox.xz and NAME.truth.json. The latter has the owner's `name`, their addresses as `me`,
and `answered`: true or false by Message-ID.
"""

import argparse
import json
import lzma
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from triage.classify.score import Example, Weights, fit
from triage.domain import Owner
from triage.encoder import Encoder
from triage.evals.backtest.replay import from_path, replay
from triage.settings.sections import ClassifySettings

_BLANK = Weights(bias=0, weights={})

# A few hundred answers cannot pin every weight down, so each is pulled towards the direction expected of it.
_PULL = 10.0
_LIST_PULL = 3.0  # those directions were chosen for direct mail
_FOR = (
    "sole first written written_often written_lately written_today answer_rate quotes question request "
    "meeting personal_ask by_name greets names first_person your_subject wants_answer"
)
_AGAINST = (
    "copy absent crowd one_way routine role unanswered forward closed greets_other announcement long links "
    "dull_subject unwanted"
)
# Old mailboxes have no list headers, and so say little about automated mail.
_PRIOR = Weights(
    bias=-3, weights=dict.fromkeys(_FOR.split(), 0.3) | dict.fromkeys(_AGAINST.split(), -0.3) | {"automated": -2}
)


@contextmanager
def unpacked(folder: Path, name: str) -> Iterator[tuple[Path, Owner, dict[str, bool]]]:
    """A mailbox's mbox file, its owner, and what they answered."""
    truth = json.loads((folder / f"{name}.truth.json").read_text(encoding="utf-8"))
    with lzma.open(folder / f"{name}.mbox.xz") as packed, tempfile.NamedTemporaryFile() as mbox:
        shutil.copyfileobj(packed, mbox)
        mbox.flush()
        owner = Owner(address=truth["me"][0], aliases=truth["me"][1:], name=truth["name"])
        yield Path(mbox.name), owner, truth["answered"]


def examples_by_mailbox(folder: Path, encoder: Encoder | None = None) -> dict[str, list[Example]]:
    found = {}
    for path in sorted(folder.glob("*.truth.json")):
        name = path.name.removesuffix(".truth.json")
        with unpacked(folder, name) as (mbox, owner, answered):
            found[name] = [
                Example.of(mail.case.reading, mail.case.features, answered[mail.message.message_id])
                for mail in replay(from_path(mbox), owner, _BLANK, ClassifySettings(), encoder=encoder)
                if mail.message.message_id in answered
            ]
    return found


def fit_without(examples: dict[str, list[Example]], left_out: str | None) -> Weights:
    """Lists get weights of their own, if any mailbox has list mail."""
    mailboxes = [found for name, found in examples.items() if name != left_out]
    direct, listed = (
        [kept for found in mailboxes if (kept := [each for each in found if each.listed == wanted])]
        for wanted in (False, True)
    )
    lists = fit(listed, _PRIOR, _LIST_PULL) if listed else None
    return (fit(direct, _PRIOR, _PULL) if direct else _PRIOR).model_copy(update={"lists": lists})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--also", type=Path, metavar="FOLDER", help="a second folder of mailboxes")
    parser.add_argument("--without", metavar="NAME", help="leave this mailbox out, to score it afterwards")
    parser.add_argument("--credit", default="", help="where the mail came from")
    arguments = parser.parse_args()
    encoder = Encoder()  # If it has not been fetched, the signals stand in.
    examples = examples_by_mailbox(arguments.folder, encoder)
    examples |= examples_by_mailbox(arguments.also, encoder) if arguments.also else {}
    if arguments.without and arguments.without not in examples:
        parser.error(f"{arguments.folder} has no mailbox named {arguments.without}")
    if not examples.keys() - {arguments.without}:
        parser.error(f"{arguments.folder} has no NAME.truth.json to fit on")
    weights = fit_without(examples, arguments.without).model_copy(update={"credit": arguments.credit})
    arguments.out.write_text(weights.model_dump_json(indent=2, exclude_defaults=True) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
