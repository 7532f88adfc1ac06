import shlex
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.article import read_article, read_record
from schemas.errors import UnusableArticleError
from schemas.fields import ABSENT, value_at

TITLE = "Pennywort Foods recalls its soup"
TEXT = "Pennywort Foods recalled its soup on Monday."
TIME = datetime(2026, 3, 6, 6, 20, tzinfo=UTC)


def follow_advice(record):
    """Reads the record with the flag that its refusal names."""
    with pytest.raises(UnusableArticleError) as caught:
        read_article(record)
    flag = caught.value.reason.partition("--field ")[2].partition(", or go without")[0]
    field, _, path = shlex.split(flag)[0].partition("=")
    return read_article(record, fields={field: path})


@pytest.mark.parametrize(
    "rest",
    [
        {"Main copy": TEXT},
        {"text": "", "copy": TEXT},
        {"payload": {"parts": {"plain": TEXT}}},
        {"blocks": [{"kind": "picture"}, {"kind": "words", "value": TEXT}]},
        {"content": {"rendered": f"<p>{TEXT}</p>", "protected": False}},
    ],
    ids=range(5),
)
def test_a_body_in_an_unread_field_is_refused_with_the_flag_that_reads_it(rest):
    assert follow_advice({"headline": TITLE, **rest}).text == TEXT


def test_a_summary_does_not_pass_for_a_body_that_stands_beside_it():
    body = " ".join([TEXT] * 10)
    assert follow_advice({"title": TITLE, "summary": TEXT, "copy": body}).text == body
    assert read_article({"title": TITLE, "summary": TEXT, "dek": f"{TEXT} It did."}).text == TEXT


def test_a_date_or_an_outlet_under_a_name_that_says_nothing_is_refused_with_its_flag():
    assert follow_advice({"title": TITLE, "text": TEXT, "col3": "6 March 2026 06:20"}).published == TIME
    assert follow_advice({"title": TITLE, "col4": "Saltmarsh Gazette"}).source == "Saltmarsh Gazette"


@pytest.mark.parametrize(
    "rest",
    [
        {"created_at": "2026-03-06T06:20:00Z", "updated_at": "2026-03-09T00:00:00Z"},
        {"modified": "2026-03-09", "postedOn": 1772778000},
        {"meta": {"pub_time": "2026-03-06 06:20"}},
        {"date": "2026-03-06", "time": "06:20"},
        {"Created date": "2026-03-06", "Created time": "06:20"},
        {"Date": "2026-03-06T00:00:00", "Time": "6:20 AM"},
        {"date": "6 March 2026", "time": "07:20:00", "timezone": "Europe/Paris"},
        {"date": "2026-03-06T06:20:00Z", "time": "23:00"},
    ],
    ids=range(8),
)
def test_a_date_is_read_where_its_name_shows_it(rest):
    assert read_article({"title": TITLE, **rest}).published == TIME


@pytest.mark.parametrize(
    "rest", [{"newspaper": "Kestrel"}, {"site_name": "Kestrel"}, {"provider": {"name": "Kestrel"}}]
)
def test_a_source_is_read_where_its_name_shows_it(rest):
    assert read_article({"title": TITLE, **rest}).source == "Kestrel"


def test_a_headline_with_labels_beside_it_is_still_a_bare_headline():
    labels = {
        "story": "s-17",
        "keywords": "soup, recall, food safety, shops, prices, cans, tins, health, law, farms",
        "image": {"caption": "Cans of soup stand on a shelf."},
        "seo_title": TITLE,
        "section": "Saltmarsh News",
        "views": 1772778000,
        "version": "1.2.10",
        "issue": "March 2026",
        "crawled_at": "2026-03-09",
    }
    assert read_article({"title": TITLE, **labels}) == read_article({"title": TITLE})


def test_the_users_path_wins_and_a_record_without_it_is_read_as_usual():
    fields = {"text": "story.lead+story.rest", "published": ""}
    record = {"text": "Wrong", "story": {"lead": TEXT, "rest": "It did."}, "date": "soon"}
    assert read_article(record, fields=fields).text == f"{TEXT}\n\nIt did."
    assert read_article({"text": TEXT}, fields=fields).text == TEXT
    assert read_article({"title": TITLE, "notes": TEXT}, fields={"text": ""}).text == ""


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("a.b c", 1),
        ("A.B_C", 1),
        ("x.y", 2),
        ("list[1].n", 4),
        ("list.n", [3, 4]),
        ("list.kind=last.0.n", 4),
        ("list.2", ABSENT),
        ("a.b c.d", ABSENT),
    ],
)
def test_a_path_leads_through_objects_and_lists(path, value):
    assert value_at({"a": {"b c": 1}, "x.y": 2, "list": [{"n": 3}, {"n": 4, "kind": "last"}]}, path) == value


names = st.sampled_from(
    [
        "title",
        "text",
        "id",
        "url",
        "date",
        "time",
        "source",
        "op",
        "after",
        "before",
        "schema",
        "payload",
        "uri",
        "x",
    ]
)
leaves = (
    st.none() | st.integers() | st.sampled_from([TEXT, "d", "2026-03-06", "06:20", "", "{", "Europe/Paris"])
)
records = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner), max_leaves=8
)


@given(
    st.dictionaries(names, records),
    st.dictionaries(st.sampled_from(["text", "id"]), st.text("x.[]+=0", max_size=5)),
)
def test_any_record_with_any_path_is_read_or_refused(record, fields):
    try:
        assert read_record(record, fields=fields).id
    except UnusableArticleError as error:
        assert error.reason
