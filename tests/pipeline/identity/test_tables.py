from collections import Counter

from pipeline.identity import default_knowledge
from pipeline.identity.builtin import DATA, built_in
from pipeline.identity.tables import read_table

WRITTEN = [
    entry
    for path in (DATA / "written").glob("*.txt")
    for entry in read_table(path.read_text(encoding="utf-8").splitlines())
]


def test_no_two_written_rows_share_an_id_a_title_or_a_ticker():
    marks = Counter(
        mark for entry in WRITTEN for mark in (entry.id, ("w", entry.links.get("wikipedia")), *entry.tickers)
    )
    assert [mark for mark, count in marks.items() if count > 1 and mark != ("w", None)] == []


def test_every_row_has_a_real_country_and_a_fame_on_the_scale():
    assert {entry.country for entry in WRITTEN} - {""} <= built_in().countries.keys()
    assert all(1 <= entry.fame <= 4.5 for entry in WRITTEN)


def test_no_two_firms_share_a_ticker_or_an_isin_once_the_tables_are_joined():
    codes = Counter(
        code for entry in built_in().entries.values() for code in (*entry.tickers, entry.links.get("isin"))
    )
    assert [code for code, count in codes.items() if code and count > 1] == []


def test_every_owner_is_a_known_organization():
    owners = {entry.owner for entry in WRITTEN if entry.owner}
    assert [owner for owner in owners if not default_knowledge().sole_entry(owner, "organization")] == []
