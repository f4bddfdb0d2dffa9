import pytest

from triage.evals.suite.cases import ExpectedChange, ExpectedTools
from triage.evals.suite.results import Observed, ObservedCall, ObservedChange
from triage.evals.suite.running import grade_changes, grade_tools

SEARCH, ASK, WRITE, DONE = (ObservedCall(tool=name) for name in ("search_mail", "question", "write_email", "done"))
REFUSED = ObservedCall(tool="question", refused=True)


def passes(made, **expected):
    return grade_tools(ExpectedTools(**expected), Observed(calls=made)).status == "pass"


@pytest.mark.parametrize(
    ("made", "passing"),
    [
        ([ASK, WRITE, DONE], {"exact", "in_order", "subset"}),
        ([SEARCH, ASK, WRITE, DONE], {"in_order", "subset"}),
        ([REFUSED, ASK, WRITE], {"in_order", "subset"}),
        ([WRITE, ASK], {"subset"}),
        ([REFUSED, WRITE], set()),
        ([WRITE, WRITE], set()),
    ],
)
def test_each_way_of_matching_is_as_strict_as_it_says(made, passing):
    modes = ("exact", "in_order", "subset")
    assert {mode for mode in modes if passes(made, calls=["question", "write_email"], match=mode)} == passing


def test_done_counts_where_it_is_listed_and_a_forbidden_call_fails_even_if_refused():
    assert not passes([WRITE], calls=["write_email", "done"])
    assert not passes([REFUSED, WRITE], calls=["write_email"], never=["question"])


@pytest.mark.parametrize(
    ("wanted", "given", "fits"),
    [
        ({"body": "friday"}, {"body": "On Friday."}, True),
        ({"body": "Monday"}, {"body": "On Friday."}, False),
        ({"add_cc": ""}, {}, True),
        ({"add_cc": ""}, {"add_cc": "eve@example.org"}, False),
        ({"sender_only": True}, {}, False),
    ],
)
def test_arguments_are_matched(wanted, given, fits):
    assert (
        passes([ObservedCall(tool="write_email", args=given)], calls=[{"tool": "write_email", "args": wanted}]) == fits
    )


def test_a_loose_expectation_does_not_take_the_only_change_that_a_strict_one_fits():
    made = [
        ObservedChange(action="add", kind=kind, scope="everyone", value=None, text="x")
        for kind in ("reply", "calendar")
    ]
    assert grade_changes([ExpectedChange(), ExpectedChange(kind="reply")], Observed(changes=made)).status == "pass"
    assert grade_changes([ExpectedChange(kind="reply")] * 2, Observed(changes=made)).status == "fail"
    assert grade_changes([ExpectedChange(kind="reply")], Observed(changes=made)).status == "fail"
