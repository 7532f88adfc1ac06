from collections import Counter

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
