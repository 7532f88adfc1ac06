import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.fields import ARTICLE_FIELDS
from streamer.sources import tables
from streamer.sources.tables import find_header, read_table

CLEAN = 'id,title,text\n1,Café opens,"It said: ""Come, all.""\n\nThey came."\n2,Port shuts,It’s closed.\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\t ", ", ").encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("; ", ", "),
        "Press review\nTitle,Week 10\n\n" + CLEAN + ",,\n\n",
        CLEAN.replace("id,title,text", "ID, Headline, Body,").replace(',"', ', "'),
        CLEAN.replace("2,", "id,title,text\n2,"),
    ],
    ids=["excel", "mac", "windows-1252", "unicode-text", "semicolons", "notes", "typed", "joined"],
)
@pytest.mark.parametrize("name", ["news.csv", "news.txt"])
def test_a_table_as_people_save_it_reads_as_a_clean_one(read, name, content):
    articles, _ = read("clean.csv", CLEAN)
    assert articles[0].text == 'It said: "Come, all."\n\nThey came.'
    assert read(name, content) == (articles, [])


def test_bad_rows_are_reported_by_their_first_line_and_the_rest_go_on(read):
    rows = ['1,"Two\nlines"', "2,One, too many", "3", '4,"Never closed', '5,"Fine"', "6,Last"]
    articles, problems = read("n.csv", "id,text\n" + "\n".join(rows))
    assert [article.id for article in articles] == ["1", "5", "6"]
    assert [problem[:40] for problem in problems] == [
        "n.csv:4: the header has 2 cells and the ",
        "n.csv:5: the header has 2 cells and the ",
        "n.csv:6: a quote is not closed, or stand",
    ]


def numbered(numbers, words="The port shut again today"):
    return "".join(f"{number},Report {number},{words}\n" for number in numbers)


@pytest.mark.parametrize(
    "later",
    ["", '900,"Quoted",Fine\n', '900,Pipes of 12",Fine\n', '900,Report,It laid pipes of 12"\n'],
    ids=["no-quote", "quoted-cell", "closes-the-cell", "closes-the-row"],
)
@pytest.mark.parametrize("stray", ['7,"Never closed,Text', '7,Title,"Never closed'])
def test_an_unclosed_quote_costs_only_its_own_row(read, stray, later):
    content = f"id,title,text\n{stray}\n{numbered(range(8, 400))}{later}{numbered([901])}"
    articles, [problem] = read("n.csv", content)
    assert [int(article.id) for article in articles] == [*range(8, 400), *([900] if later else []), 901]
    assert problem.startswith("n.csv:2: a quote is not closed")


def test_an_unclosed_quote_costs_only_its_row_where_more_than_a_record_follows(read, monkeypatch):
    monkeypatch.setattr(tables, "MAX_RECORD", 1000)
    articles, problems = read("n.csv", f'id,title,text\n7,"Never closed,Text\n{numbered(range(8, 400))}')
    assert (len(articles), len(problems)) == (392, 1)


def test_paragraphs_with_as_many_commas_as_a_row_stay_one_cell(read):
    text = "The port shut on Monday\nIt lost 1,000 jobs this year\nAnd 2,500 last year\nSadly, that is all"
    [article], problems = read("n.csv", f'id,text\n1,"{text}"\n')
    assert (article.text, problems) == (text, [])


def test_the_paragraphs_of_a_broken_row_are_no_articles(read):
    broken = '1,Port shuts,"The port shut.\n\nShips, barges, and tugs waited.\nIt reopens soon.\n'
    articles, [problem] = read("n.csv", f'id,title,text\n{broken}2,Port opens,"It is open.\nAt last."\n')
    assert [article.id for article in articles] == ["2"]
    assert problem.endswith("the row seems to end at line 5")


def test_lines_that_each_open_a_quote_are_all_counted_and_not_read_over_and_over(monkeypatch):
    lines_read = []
    read_line = tables._Lines.__next__
    monkeypatch.setattr(tables._Lines, "__next__", lambda lines: lines_read.append(1) or read_line(lines))
    content = "title,text\n" + 'a","b\n' * 3000
    entries = list(read_table(io.StringIO(content), find_header(content, ARTICLE_FIELDS, needed=["text"])))
    assert len(entries) == 3000
    assert len(lines_read) < 15 * 3000


def test_quotes_are_text_in_a_tsv_that_quotes_nothing(read):
    articles, _ = read("n.tsv", 'title\tid\n"No deal" says union\t1\n"Unclosed\t2\nPlain\t3\n')
    assert [article.title for article in articles] == ['"No deal" says union', '"Unclosed', "Plain"]


def test_commas_are_text_in_a_table_of_one_column(read):
    articles, _ = read("n.csv", 'headline\nLagos, at last\n"Abuja, too"\n')
    assert [article.title for article in articles] == ["Lagos, at last", "Abuja, too"]


def test_a_table_without_a_known_header_is_refused_with_its_first_line(read):
    [], [problem] = read("n.csv", "when,what\n1,2\n")
    assert problem.startswith("n.csv: no header names a title or text column; the first line is 'when,what'")
    [article], _ = read("n.csv", "when,what\n2026-03-14,The port shut.\n", field="text=What")
    assert (article.text, article.published.day) == ("The port shut.", 14)


def test_one_corrupt_byte_does_not_garble_the_other_rows_of_a_utf8_file(read):
    rows = "".join(f"{number},The café’s owner is José\n" for number in range(20))
    articles, problems = read("n.csv", f"id,text\n{rows}".encode() + b"20,The caf\xe9\n")
    assert {article.text for article in articles[:20]} == {"The café’s owner is José"}
    assert len(articles) + len(problems) == 21


def test_the_settings_settle_an_encoding_and_a_date_order(read):
    content = "date,text\n01/02/2026,The mayor of Łódź\n".encode("cp1250")
    assert "--date-order" in read("n.csv", content)[1][0]
    [article], _ = read("n.csv", content, encoding="cp1250", date_order="dmy")
    assert (article.text, article.published.month) == ("The mayor of Łódź", 2)


cells = st.text('ab ,;\t"\n', max_size=6).map(lambda cell: f"{cell}x")


@given(st.lists(st.tuples(cells, cells), max_size=5), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_writes_is_read_back(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows([("title", "text"), *rows])
    header = find_header(file.getvalue(), ARTICLE_FIELDS, needed=["text"])
    file.seek(0)
    assert [tuple(entry.fields.values()) for entry in read_table(file, header)] == rows
