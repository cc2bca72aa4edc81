"""A log that is kept by hand reads the same as a clean one, or is refused with its row."""

import datetime

import openpyxl
import pandas as pd
import pytest

import cutcard
from cutcard import CutcardError
from cutcard.trips.player_log import read_log

GAMES = ["Downtown", "Café Royal"]
CLEAN = [("Downtown", 2.5, -1250), ("Café Royal", 4, 12000.5)]


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "log.csv").write_bytes(text.encode(encoding))
    return read_log(tmp_path / "log.csv", GAMES)


@pytest.mark.parametrize(
    "text",
    [
        "game,hours,result\nDowntown,2.5,-1250\nCafé Royal,4,12000.5",
        'My year, 2026\n\nDate,RESULT ($), Game ,Notes,Hrs\n1 May,"($1,250)",DOWNTOWN,heat,2:30\n\n'
        ',"+$12,000.50",café  royal,,4h\n,"$10,750.50",Total,,6.5\nAll cash.',
        "Game;Hours;Result\r\nDowntown;2,5;-1.250 €\r\nCafé Royal;4;12.000,50 €\r\n",
        "game\thours\tresult\nDowntown\t2,5\t\u22121 250\nCafé Royal\t4,0\t12\u00a0000,5",
        "| game | hours | result |\n|---|---|---|\n|Downtown|2h30|1250-|\n|Café Royal|4|12'000.50|",
        "game,hours,result\nDowntown,2.5,$-1250\nJune\nresult,game,hours\n12000.5,Café Royal,4",
    ],
)
def test_a_log_reads_the_same_however_it_is_kept(tmp_path, text):
    assert read(tmp_path, text) == read(tmp_path, text, "utf-16") == CLEAN


def test_hours_may_be_a_spreadsheets_time_with_seconds(tmp_path):
    assert read(tmp_path, "game,hours,result\nDowntown,1:14:24,5")[0].hours == pytest.approx(1.24)


def test_a_round_thousand_with_a_point_is_not_taken_for_one(tmp_path):
    assert read(tmp_path, "game;hours;result\nDowntown;1,5;2.000")[0].result == 2000


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Downtown,1,5\n\nDowntwn,2,5", "row 4: 'Downtwn' is not a game .* Did you mean Downtown"),
        (",2,50", "row 2 names no game"),
        ("Downtown,2,", "row 2 has no result"),
        ("Downtown,-2,5", "row 2, column 2: hours must be above 0"),
        ("Downtown,2,lots", "row 2, column 3: can't read 'lots'"),
        ("Downtown,2,1.250", "could be 1.25 or 1250"),
        ('Downtown,"2,5","1,250"', "could be 1.25 or 1250"),
        ("Downtown,2,1,250", "its comma splits in two"),
        ("Downtown,2,$5\nDowntown,2,€5", r"row 3, column 3: this is in €, and others are in \$"),
        ("", "has no session"),
    ],
)
def test_what_is_unknown_or_ambiguous_is_refused_with_its_row(tmp_path, rows, cause):
    with pytest.raises(CutcardError, match=cause):
        read(tmp_path, f"game,hours,result\n{rows}")


def test_a_workbook_and_a_frame_are_read_and_a_second_sheet_is_not_counted_twice(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "log.xlsx"
    book.active.title = "Log"
    timed = ("Downtown", datetime.timedelta(hours=2.5), -1250)
    for row in ["My year"], [], ["Game", "Hours", "Result"], timed, CLEAN[1]:
        book.active.append(row)
    book.save(path)
    assert read_log(path, GAMES) == CLEAN
    assert read_log(pd.DataFrame(CLEAN, columns=["game", "hours", "result"]), GAMES) == CLEAN

    book.copy_worksheet(book.active).title = "Summary"
    book.save(path)
    with pytest.raises(CutcardError, match=r"log\.xlsx#Log,Summary"):
        read_log(path, GAMES)
    assert read_log(f"{path}#Log", GAMES) == CLEAN


def test_a_games_own_total_is_not_taken_for_a_session(tmp_path):
    text = "date,game,hours,result,notes\n1 May,Downtown,2,5,total\nSubtotal,Downtown,2,5"
    assert read(tmp_path, text) == [("Downtown", 2, 5)]


def test_a_log_in_another_currency_than_the_trip_is_refused():
    def log(result):
        return pd.DataFrame([["Downtown", 2, result]], columns=["game", "hours", "result"])

    for result in "5", "$5", "C$5", "5 CAD", "USD 5":
        assert read_log(log(result), GAMES, "$") == [("Downtown", 2, 5)]
    game = {"name": "Downtown", "hours": 1, "ramp": "0:$10", "rounds": 1000}
    with pytest.raises(CutcardError, match=r"in ¥, and the trip in \$"):
        cutcard.trip({"bankroll": 500, "games": [game]}, log("¥30000"))


def test_a_currency_in_the_header_must_be_the_trips():
    log = pd.DataFrame([["Downtown", 2, 5]], columns=["game", "hours", "Result (€)"])
    assert read_log(log, GAMES, "€") == read_log(log, GAMES) == [("Downtown", 2, 5)]
    with pytest.raises(CutcardError, match=r"in €, and the trip in \$"):
        read_log(log, GAMES, "$")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("game,hours,result,notes\nDowntown,2,1,250", "its comma splits in two"),
        ("game,hours,result,hands\nDowntown,2,1,050", "its comma splits in two"),
        ('game,hours,result,notes\nDowntown,2,10,"heat\nDowntown,3,-500', "row 2: .*never closed"),
        ("game,hours,result ($)\nDowntown,2,5\ngame,hours,result (€)", "in €, and others are in"),
    ],
)
def test_what_would_change_the_sum_without_a_word_is_refused(tmp_path, text, cause):
    with pytest.raises(CutcardError, match=cause):
        read(tmp_path, text)


def test_a_note_may_have_several_lines_and_commas(tmp_path):
    text = 'game,hours,result,notes\nDowntown,2,5,"heat\nleft, ate, ""came back"""'
    assert read(tmp_path, text) == [("Downtown", 2, 5)]


def test_results_in_units_are_not_taken_for_money():
    log = pd.DataFrame([["Downtown", 2, 5]], columns=["game", "hours", "Result (units)"])
    assert read_log(log, GAMES) == [("Downtown", 2, 5)]
    with pytest.raises(CutcardError, match=r"in betting units, and the trip in \$"):
        read_log(log, GAMES, "$")


def test_a_merged_result_never_counts_twice(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "log.xlsx"
    for row in ["game", "hours", "result"], ["Downtown", 2, 500], ["Downtown", 3]:
        book.active.append(row)
    book.active.merge_cells("C2:C3")
    book.save(path)
    with pytest.raises(CutcardError, match="row 2, column 3: this merged cell would count twice"):
        read_log(path, GAMES)
    book.active.merge_cells("B2:B3")
    book.save(path)
    assert read_log(path, GAMES) == [("Downtown", 2, 500)]
