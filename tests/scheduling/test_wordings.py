"""Requests as people type them. tests/support/wordings.py explains the tables."""

from pathlib import Path

import pytest

from tests.benchmarks.meeting_requests import grade, read
from tests.support.wordings import cases


@pytest.mark.parametrize(
    "table", sorted(Path(__file__).with_name("wordings").glob("*.txt")), ids=lambda path: path.stem
)
def test_each_wording_is_read_as_it_is_meant(table):
    grades = {case["text"]: grade(case, read(case)) for case in cases(table)}
    assert {text: mark for text, mark in grades.items() if mark != "right"} == {}
