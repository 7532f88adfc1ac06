import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.article import MAX_LENGTHS, MAX_RECORD, MAX_WORD, read_article, read_message
from schemas.errors import UnusableArticleError

TEXT = "The port of Lagos opened again on Monday."


def refusal(read, value):
    with pytest.raises(UnusableArticleError) as caught:
        read(value)
    return caught.value


def test_common_field_names_are_understood_in_any_case():
    article = read_article(
        {
            "GUID": 7,
            " Headline ": "Port reopens",
            "BODY": TEXT,
            "Link": " https://news.example/port ",
            "source": {"id": None, "name": "Larkspur Wire"},
            "pub_Date": "Mon, 02 Mar 2026 10:30:00 +0100",
            "section": ["unknown", "fields"],
        }
    )
    assert article.model_dump() == {
        "id": "7",
        "title": "Port reopens",
        "text": TEXT,
        "url": "https://news.example/port",
        "source": "Larkspur Wire",
        "published": datetime(2026, 3, 2, 9, 30, tzinfo=UTC),
    }


def test_a_summary_is_the_text_only_where_there_is_no_other():
    assert read_article({"summary": "In brief.", "content": TEXT}).text == TEXT
    assert read_article({"summary": "In brief.", "content": " "}).text == "In brief."


@pytest.mark.parametrize("missing", [None, "", "  ", "N/A", "null", float("nan")])
def test_placeholders_are_missing_values(missing):
    article = read_article({"id": missing, "text": TEXT, "url": missing, "source": missing, "date": missing})
    assert article == read_article({"text": TEXT})


def test_a_missing_id_comes_from_the_url_so_that_an_edit_is_a_revision():
    def id_of(url, text):
        return read_article({"url": url, "text": text}).id

    assert id_of("https://a.example/1", TEXT) == id_of("https://a.example/1", "The port is shut.")
    assert id_of("https://a.example/1", TEXT) != id_of("https://a.example/2", TEXT)


def test_without_a_url_the_id_comes_from_the_content_and_its_source():
    same = [{"text": "The café is open."}, {"text": "The  cafe\u0301\u00a0is open.\n"}]
    others = [{"text": "The café is shut."}, {"text": "The café is open.", "source": "Larkspur Wire"}]
    assert len({read_article(record).id for record in same}) == 1
    assert len({read_article(record).id for record in same + others}) == 3


def test_nul_and_lone_surrogates_are_replaced_one_for_one():
    article = read_message(rb'{"id": "a\ud83d", "text": "The port\u0000is open \ud83d"}')
    assert (article.id, article.text) == ("a\ufffd", "The port is open \ufffd")


def test_a_long_id_and_a_long_article_are_kept_whole():
    text = " ".join([TEXT] * 7000)
    article = read_article({"id": "é" * 600, "text": text})
    assert (article.id, article.text) == ("é" * 600, text)


@pytest.mark.parametrize(
    ("record", "code", "cause"),
    [
        ({}, "empty", "neither title nor text"),
        ({"name": "Lagos"}, "empty", "'name'"),
        ({"title": " ", "text": "<p> </p>"}, "empty", "neither title nor text"),
        ([TEXT], "wrong_type", "not a list"),
        ({"text": 12}, "wrong_type", "the text is a number"),
        ({"text": [TEXT, 7]}, "wrong_type", "the text is a list"),
        ({"text": TEXT, "id": True}, "wrong_type", "the id is true or false"),
        ({"text": TEXT, "date": {}}, "wrong_type", "the date is an object"),
        ({"text": TEXT, "date": "9999-12-31T23:59:59-05:00"}, "invalid_date", "year 9999"),
        ({"text": TEXT, "id": "x" * 3000}, "too_large", "the id has 3,000 characters"),
        ({"text": f"{TEXT} {'x' * 40_000}"}, "too_large", f"40,000 characters; the limit is {MAX_WORD:,}"),
        ({"text": "a " * MAX_LENGTHS["text"]}, "too_large", "the limit is 500,000"),
        ({"text": "<div>" * 5000 + TEXT}, "invalid_html", "nested too deeply"),
        ({"text": "<p>a" * 300_000}, "invalid_html", "more than 250,000 tags"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unusable_record_is_refused_with_its_cause(record, code, cause):
    error = refusal(read_article, record)
    assert error.code == code
    assert cause in error.reason


@pytest.mark.parametrize(
    ("message", "code", "cause"),
    [
        (b"", "invalid_json", "at character 1"),
        (b'{"text": "cut o', "invalid_json", "Unterminated string"),
        (b'{"text": "caf\xe9"}', "invalid_encoding", "byte 13"),
        (b"[" * 100_000, "invalid_json", "nested too deeply"),
        (b'{"id": ' + b"9" * 5000 + b"}", "invalid_json", "too many digits"),
        (b"null", "wrong_type", "not null"),
        (b" " * (MAX_RECORD + 1), "too_large", "the limit is 10,000,000"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_an_unusable_message_is_refused_with_its_cause(message, code, cause):
    error = refusal(read_message, message)
    assert error.code == code
    assert cause in error.reason


fragments = st.sampled_from(
    ["<p>", "</p>", "<b>", "</b>", "&amp;", "&lt;", "p&gt;", "&#0;", "\ud800", "\n", TEXT]
)
prose = st.lists(fragments | st.text(max_size=5), max_size=8).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | prose,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("name"), inner),
    max_leaves=3,
)


@given(
    st.fixed_dictionaries({"text": prose}, optional=dict.fromkeys(["id", "title", "source", "date"], values))
)
def test_any_record_is_refused_or_gives_an_article_that_reads_back_as_itself(record):
    try:
        article = read_message(json.dumps(record).encode())
    except UnusableArticleError as error:
        assert error.reason.encode()
    else:
        assert read_message(article.model_dump_json().encode()) == article
