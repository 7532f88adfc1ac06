import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.article import MAX_RECORD
from streamer.sources.json_records import read_json

RECORDS = [{"id": "a", "text": 'He said "[stop]" at the café'}, {"id": "b", "text": "A \\ and a {"}]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


@pytest.mark.parametrize("name", ["news.json", "NEWS.JSONL", "news"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.rstrip(),
        LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        json.dumps({"status": "ok", "articles": RECORDS}),
        json.dumps({"count": 2, "results": RECORDS}, indent=2),
        json.dumps({"response": {"docs": RECORDS}}, indent=2).replace("\n", "\r"),
    ],
    ids=range(10),
)
def test_every_layout_gives_the_same_articles(read, name, content):
    articles, problems = read(name, content)
    assert ([{"id": a.id, "text": a.text} for a in articles], problems) == (RECORDS, [])


def test_a_bad_line_is_reported_and_the_rest_go_on(read):
    articles, problems = read("n.jsonl", b'{"id": oops\n\n{"text": "caf\xe9"}\n[1]\n' + LINES.encode())
    assert [article.text for article in articles] == [record["text"] for record in RECORDS]
    assert problems == [
        "n.jsonl:1: not valid JSON: Expecting value at character 8",
        "n.jsonl:3: byte 0xe9 is not valid UTF-8; name the file's encoding with --encoding",
        "n.jsonl:4: an article is a JSON object, not a list",
    ]


def test_a_bad_element_of_an_array_is_reported_and_the_rest_go_on(read):
    articles, problems = read("n.json", '[\n{"text": "One",},\n7,\n{"text":\n"Two"},\n{"text": "Thr')
    assert [article.text for article in articles] == ["Two"]
    assert [problem.split(": ")[0] for problem in problems] == ["n.json:2", "n.json:3", "n.json:6"]


def test_an_array_cut_off_between_elements_is_reported(read):
    articles, [problem] = read("n.json", '[{"text": "One"},\n')
    assert len(articles) == 1
    assert "cut off" in problem


def test_an_overlong_line_is_refused_and_the_next_keeps_its_number(read):
    articles, problems = read("n.jsonl", f'{{"text": "{"x" * MAX_RECORD}"}}\n{{}}\n{LINES}')
    assert len(articles) == 2
    assert problems[0] == "n.jsonl:1: the record is over the limit of 10,000,000 characters"
    assert problems[1].startswith("n.jsonl:2:")


class Trickle(io.StringIO):
    def read(self, size):
        return super().read(3)


awkward = st.text('a"\\\n{}[], é', max_size=8)


@given(
    st.lists(st.dictionaries(awkward, awkward | st.integers() | st.lists(awkward, max_size=2), max_size=3)),
    st.sampled_from([None, 0, 2]),
)
def test_an_array_is_split_rightly_wherever_the_reads_end(records, indent):
    content = json.dumps(records, indent=indent)
    assert [entry.fields for entry in read_json(Trickle(content), content)] == records
