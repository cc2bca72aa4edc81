"""Text stays text in a spreadsheet."""

import csv

import pytest

from cutcard.files import as_csv

CONVERTED = [
    *("Mar-1", "1-Mar", "MARCH1", "Sept2", "oct 4", "1 Jan 2025", "Jan 5, 2025", "March 3rd"),
    *("Mon 3 May", "1. Mrz", "März 1", "3 févr.", "ene-25", "3 PM", "9:30 am", "4 p", "3:2"),
    *("2025-03-01 10:00", "2025-03-01T10:00:00Z", "1/2", "1 1/2", "(5)", "$5", "5%", "1e5", "007"),
    *("=1+1", " =1", "@SUM(A1)", "'quoted", "TRUE", "#N/A", "#DIV/0!"),
]
LEFT_ALONE = [
    *("hi-lo-i18", "omega-2", "printed-s17", "6D S17 3:2 DOA", "0:1,2:4", "0:$25,2:$100", "March"),
    *("Martingale 2", "Mark 1", "decks-6", "june_2", "May's plan 2", "#1 chart", "план 2", ""),
]


def written(value):
    return next(csv.reader(as_csv([[value, 1]]).decode("utf-8-sig").splitlines()))[0]


@pytest.mark.parametrize("text", CONVERTED)
def test_what_a_spreadsheet_would_convert_is_marked(text):
    assert written(text) == f"'{text}"


@pytest.mark.parametrize("text", LEFT_ALONE)
def test_other_text_is_left_alone(text):
    assert written(text) == text


def test_numbers_stay_numbers():
    assert as_csv([[-0.5, 3, float("nan"), None, True]]) == b"-0.5,3,,,True\r\n"
