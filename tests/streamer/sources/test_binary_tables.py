import gzip
import io
import re
import zipfile
from datetime import UTC, date, datetime, time

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from streamer.sources import Inputs

TEXT = "The café shut.\nIt reopens soon."
TIME = datetime(2026, 3, 6, 6, 20, tzinfo=UTC)


def parquet_of(**columns):
    file = io.BytesIO()
    parquet.write_table(pyarrow.table(columns), file, row_group_size=50)
    return file.getvalue()


def workbook_of(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def rewritten(workbook, change):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as old,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "worksheets/" in name else old.read(name))
    return file.getvalue()


@pytest.mark.parametrize(("name", "pack"), [("n.parquet", bytes), ("upload", bytes), ("n.gz", gzip.compress)])
def test_a_parquet_file_gives_its_rows_with_their_types(read, name, pack):
    content = parquet_of(
        id=range(200),
        headline=pyarrow.array(["Café shuts"] * 200).dictionary_encode(),
        story=[{"words": TEXT}] * 200,
        source=[b"Kestrel"] * 200,
        date=pyarrow.array([1772778000_000_000_007] * 200, pyarrow.timestamp("ns", "Europe/Paris")),
    )
    articles, problems = read(name, pack(content), field="text=story.words")
    assert ([article.id for article in articles], problems) == (list(map(str, range(200))), [])
    assert {(each.title, each.text, each.source, each.published) for each in articles} == {
        ("Café shuts", TEXT, "Kestrel", TIME)
    }


def test_a_bad_row_of_a_parquet_file_costs_only_itself(read):
    dates = pyarrow.array([0, 2**40, 0], pyarrow.timestamp("s"))
    articles, problems = read("n.parquet", parquet_of(text=[None, TEXT, TEXT], date=dates))
    assert (len(articles), [problem[:15] for problem in problems]) == (
        1,
        ["n.parquet row 1", "n.parquet row 2"],
    )


def test_a_workbook_gives_the_rows_of_each_sheet_with_a_header(read, caplog):
    header, moment = ["ID", "Headline", "Body", "Date", "Time"], TIME.replace(tzinfo=None)
    content = workbook_of(
        Notes=[["Made by the press office"]],
        March=[["Press review"], [], header, [1, 1984, TEXT, date(2026, 3, 6), time(6, 20)], [], [2]],
        April=[[None, *header], [None, 3.0, "Café shuts", TEXT.replace("\n", "_x000D_\n"), moment]],
    )
    articles, [problem] = read("n.xlsx", content)
    assert [(each.id, each.title, each.text, each.published) for each in articles] == [
        ("1", "1984", TEXT, TIME),
        ("3", "Café shuts", TEXT, TIME),
    ]
    assert problem.startswith("n.xlsx sheet 'March' row 6: the article has neither")
    assert "['Notes']" in caplog.text


def test_a_date_that_has_lost_its_format_is_still_read(read):
    [article], _ = read("n.xlsx", workbook_of(News=[["text", "date"], [TEXT, 46087 + 380 / 1440]]))
    assert article.published == TIME


def test_rows_beyond_a_sheets_stated_size_are_read(read):
    content = workbook_of(News=[["id", "text"], *([number, TEXT] for number in range(5))])
    understated = rewritten(
        content, lambda sheet: re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1"', sheet)
    )
    assert len(read("n.xlsx", understated)[0]) == 5


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: parquet_of(text=[TEXT])[:-10], "broken Parquet"),
        (lambda: workbook_of(News=[["text"], [TEXT]])[:-100], "cut off"),
        (lambda: rewritten(workbook_of(News=[["text"]]), lambda sheet: sheet[:-20]), "broken workbook"),
        (lambda: rewritten(workbook_of(), lambda sheet: sheet + b" " * 20_000_000), "zip bomb"),
        (lambda: workbook_of(News=[["when", "what"], [1, 2]]), "--field title=COLUMN"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_used_is_refused_with_its_cause(read, make, cause):
    [], [problem] = read("upload", make())
    assert cause in problem


def test_the_fraction_read_follows_a_parquet_files_rows(tmp_path):
    (tmp_path / "n.parquet").write_bytes(parquet_of(text=[TEXT] * 4))
    inputs = Inputs([str(tmp_path)])
    assert [inputs.fraction_read for _ in inputs] == [0.25, 0.5, 0.75, 1]
