import csv
import io

import pytest

from streamer import spreadsheet
from streamer.stores.search import Hit
from streamer.views.tables import HIT_COLUMNS, hit_row
from tests.results import NOON


def to_csv(hits):
    return spreadsheet.to_csv(HIT_COLUMNS, map(hit_row, hits))


def exported(title):
    return to_csv([Hit(id="1", title=title, url=None, source=None, time=NOON, story="s", duplicate_of=None)])


def title_of(content):
    (row,) = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    return row["title"]


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+A1", "@SUM(A1)", "＝1+1"])
@pytest.mark.parametrize("before", ["", " ", "\t", "\r\n"])
def test_a_formula_stays_text(before, formula):
    assert title_of(exported(before + formula)) == f"'{formula}"


@pytest.mark.parametrize("formula", ["=1+1", "-1+SUM(A1)", "@SUM(A1)", "+cmd|x!A1"])
def test_no_formula_starts_where_a_spreadsheet_splits_at_semicolons(formula):
    _, row = csv.reader(io.StringIO(exported(f"a;{formula};b").decode()), delimiter=";")
    assert row[1] == f"'{formula}"


@pytest.mark.parametrize(
    "text", ["https://wire.example/a;-b?c=1", "Up 2%; -3% (net)", "Hello ;-)", "a; @ada"]
)
def test_a_sign_after_a_semicolon_that_calls_nothing_is_kept(text):
    assert title_of(exported(text)) == text


def test_a_cell_with_a_semicolon_is_quoted_so_that_it_stays_whole():
    assert spreadsheet.to_csv(["title", "tone"], [{"title": "a; b", "tone": -1}]).endswith(b'"a; b",-1\r\n')


def test_other_text_is_kept_and_marked_as_utf_8():
    title = 'Otávio says "no", 2-1; a=b'
    assert title_of(exported(title)) == title
    assert exported(title).startswith(b"\xef\xbb\xbf")


def test_tone_stays_a_number_and_events_and_links_have_columns():
    about = {"id": "1", "title": "", "url": None, "source": None, "story": "s", "duplicate_of": None}
    hit = Hit(**about, time=NOON, tone=-0.8, events=["deal", "legal"], links={"ticker": "=ACM"})

    (row,) = csv.DictReader(io.StringIO(to_csv([hit]).decode("utf-8-sig")))

    assert (row["tone"], row["events"], row["ticker"], row["isin"]) == ("-0.8", "deal legal", "'=ACM", "")
