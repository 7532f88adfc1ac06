import gzip
import json
import os
from pathlib import Path

import pytest

from schemas.errors import NewsrankError
from streamer.sources import GoodRecord, Inputs

LINES = "".join(
    json.dumps({"id": number, "text": f"The port shut {number} times."}) + "\n" for number in range(3000)
)


def test_a_text_file_is_one_article_and_its_headline_is_the_title(read):
    [article], _ = read("a.txt", "[Updated] Port shuts\r\n\r\nThe port shut.\r\n\r\nIt reopens soon.\r\n")
    assert (article.title, article.text) == ("[Updated] Port shuts", "The port shut.\n\nIt reopens soon.")


def test_a_first_paragraph_is_not_taken_for_a_headline(read):
    [article], _ = read("a.txt", "The port shut.\n\nIt reopens soon.")
    assert (article.title, article.text) == ("", "The port shut.\n\nIt reopens soon.")


@pytest.mark.parametrize("name", ["n.jsonl.gz", "n.jsonl", "n.gz"])
def test_gzip_is_told_by_its_content(read, name):
    articles, problems = read(name, gzip.compress(LINES.encode()))
    assert (len(articles), problems) == (3000, [])


def test_a_cut_off_gzip_file_gives_what_it_has_and_says_so(read):
    articles, problems = read("n.jsonl.gz", gzip.compress(LINES.encode())[:-2000])
    assert 0 < len(articles) < 3000
    assert problems[-1].startswith("n.jsonl.gz: it can't be read to its end")


@pytest.mark.parametrize("name", ["bomb.jsonl.gz", "bomb.txt.gz"])
def test_a_gzip_bomb_is_refused(read, name):
    ten_gigabytes = gzip.compress(b"a" * 10**7) * 1000
    articles, problems = read(name, ten_gigabytes)
    assert not articles
    assert "over the limit" in problems[0] or "gzip bomb" in problems[0]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"PK\x03\x04sheet", "Office file"), (b"\x89PNG" + bytes(range(9)) * 50, "binary")]
)
def test_a_file_of_another_kind_is_named_as_such(read, content, cause):
    _, [problem] = read("upload", content)
    assert cause in problem


def test_a_folder_gives_its_files_in_order_without_hidden_ones_or_notes(tmp_path, caplog):
    for name in ("b.txt", "a/deep.TXT", ".git/c.txt", "README.md", "photo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("The port shut.")
    assert [Path(record.origin).name for record in Inputs([str(tmp_path)])] == ["deep.TXT", "b.txt"]
    assert ".png" in caplog.text


def test_a_missing_file_or_an_empty_folder_is_refused_before_anything_is_read(tmp_path):
    with pytest.raises(NewsrankError, match="no such file"):
        Inputs([str(tmp_path / "missing.csv")])
    with pytest.raises(NewsrankError, match="no file in this folder"):
        Inputs([str(tmp_path)])


def test_an_address_without_its_scheme_is_told_to_have_one():
    with pytest.raises(NewsrankError, match="starts with https://"):
        Inputs(["gazette.example/feed.xml"])
    with pytest.raises(NewsrankError, match=r"no such file or folder$"):
        Inputs(["exports/feed.xml"])


def test_a_record_in_a_pipe_is_read_while_the_pipe_is_still_open():
    reading, writing = os.pipe()
    os.write(writing, b'{"id": "first", "text": "The port shut."}\n')
    records = iter(Inputs([f"/dev/fd/{reading}"]))
    assert next(records).article.id == "first"
    os.close(writing)
    assert list(records) == []
    os.close(reading)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_fraction_read_follows_the_records(tmp_path, pack):
    (tmp_path / "n.jsonl").write_bytes(pack(LINES.encode()))
    inputs = Inputs([str(tmp_path / "n.jsonl")])
    fractions = [inputs.fraction_read for _ in inputs]
    assert fractions[1500] == pytest.approx(0.5, abs=0.1)
    assert fractions[-1] == 1


def test_the_samples_are_all_usable():
    records = list(Inputs([str(Path(__file__).parents[3] / "samples" / "articles.jsonl")]))
    assert (
        len({record.article.id for record in records if isinstance(record, GoodRecord)}) == len(records) > 24
    )
