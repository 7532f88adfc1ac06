import json
from datetime import UTC, datetime

import pytest

from schemas.article import DeletionRequest, id_in_key, read_article, read_message
from schemas.errors import UnusableArticleError

TITLE = "Pennywort Foods recalls its soup"
LEAD, REST = "Pennywort Foods recalled its soup on Monday.", "It said that no one had fallen ill."
TEXT, HTML = f"{LEAD}\n\n{REST}", f"<p>{LEAD}</p><p>{REST}</p>"
URL, WHEN, OUTLET = "https://gazette.example/soup", "2026-03-06T06:20:00Z", "Saltmarsh Gazette"
ROW = {"id": 7, "title": TITLE, "body": TEXT, "source": OUTLET, "published_at": 1772778000_000_000}

GUARDIAN = {"id": "food/soup", "webTitle": TITLE, "webUrl": URL, "webPublicationDate": WHEN}
NYT = {"web_url": URL, "pub_date": WHEN, "source": OUTLET, "abstract": LEAD, "lead_paragraph": REST}
NINJS = {"uri": "urn:gazette:7", "type": "text", "versioncreated": WHEN}
REGISTRY = {"uri": "8", "title": TITLE, "body": TEXT, "date": "2026-03-07", "time": "01:00:00"}
SHAPES = {
    "guardian": {"response": {"results": [GUARDIAN | {"fields": {"body": HTML, "publication": OUTLET}}]}},
    "guardian-item": {"response": {"content": GUARDIAN | {"fields": {"body": HTML, "publication": OUTLET}}}},
    "guardian-flattened": GUARDIAN | {"fields.bodyText": TEXT, "fields.publication": OUTLET},
    "nyt": {"copyright": "©", "response": {"docs": [NYT | {"headline": {"main": TITLE, "kicker": None}}]}},
    "event-registry": {
        "articles": {
            "results": [
                REGISTRY | {"dateTimePub": WHEN, "source": {"uri": "gazette.example", "title": OUTLET}}
            ]
        }
    },
    "webz": {
        "posts": [{"uuid": "a", "thread": {"site": OUTLET}, "title": TITLE, "text": TEXT, "published": WHEN}]
    },
    "ninjs-1": NINJS | {"headline": TITLE, "body_xhtml": HTML, "copyrightholder": OUTLET},
    "ninjs-3": {
        "uri": URL,
        "firstCreated": WHEN,
        "headlines": [{"role": "short", "value": "Soup"}, {"role": "main", "value": TITLE}],
        "bodies": [{"contentType": "text/html", "value": HTML}],
        "infoSources": [{"name": OUTLET}],
    },
    "connect": {"schema": {"type": "struct"}, "payload": ROW},
    "connect-string": {"schema": {"type": "string"}, "payload": json.dumps(ROW)},
    "debezium": {"before": None, "after": ROW, "op": "u", "source": {"name": "db"}, "ts_ms": 1},
    "debezium-in-connect": {"schema": {}, "payload": {"after": ROW, "op": "r", "source": {"name": "db"}}},
    "debezium-flattened": ROW | {"__deleted": "false", "__source_ts_ms": 1772779000000},
    "any-list": {"ok": True, "page": {"stories": [ROW]}},
}


def read(record, **options):
    return read_message(json.dumps(record).encode(), **options)


def refusal(record, **options):
    with pytest.raises(UnusableArticleError) as caught:
        read(record, **options)
    return caught.value


@pytest.mark.parametrize("record", SHAPES.values(), ids=SHAPES)
def test_each_known_shape_gives_the_whole_article_with_no_flag(record):
    article = read(record)
    assert (article.title, article.text, article.source) == (TITLE, TEXT, OUTLET)
    assert article.published == datetime(2026, 3, 6, 6, 20, tzinfo=UTC)
    assert read(article.model_dump(mode="json")) == article


def test_gdelt_gives_its_date_its_domain_and_a_headline_as_it_was_written():
    title = "U . K . fines Pennywort $ 2 . 5 million , or 1 , 000 a day ( update )"
    article = read({"url": URL, "title": title, "seendate": "20260306T062000Z", "domain": "gazette.example"})
    assert article.title == "U.K. fines Pennywort $2.5 million, or 1,000 a day (update)"
    assert (article.source, article.published.hour) == ("gazette.example", 6)


def test_a_message_that_lists_several_articles_is_refused():
    assert "lists 2 articles" in refusal({"posts": [ROW, ROW]}).reason


@pytest.mark.parametrize(
    "record",
    [
        {"before": {"id": 7, "title": None}, "after": None, "op": "d"},
        {"schema": {}, "payload": {"before": ROW, "after": None, "op": "d"}},
        ROW | {"__deleted": "true"},
        {"before": None, "after": None, "op": "d"},
        {"schema": None, "payload": None},
        {"uri": "7", "pubstatus": "canceled", "headline": TITLE},
    ],
    ids=range(6),
)
def test_a_delete_deletes(record):
    assert read(record, key=b'{"id": 7}') == DeletionRequest("7")


def test_a_delete_of_a_row_without_an_id_finds_its_article_or_asks_for_the_field():
    row = {"story_no": 7, "title": TITLE, "url": URL}
    assert read({"op": "d", "before": row}) == DeletionRequest(read(row).id)
    only_key = {"op": "d", "before": {"story_no": 7}}
    assert "--field id=story_no" in refusal(only_key).reason
    assert read(only_key, fields={"id": "story_no"}) == DeletionRequest("7")


@pytest.mark.parametrize(
    "key",
    [
        "7",
        '{"id": 7}',
        '{"schema": {}, "payload": {"id": 7}}',
        '{"schema": {}, "payload": "7"}',
        "Struct{id=7}",
    ],
)
def test_a_tombstones_key_may_be_a_primary_key(key):
    assert id_in_key(key) == "7"


def test_an_update_that_lacks_its_body_does_not_replace_the_article():
    update = {"op": "u", "after": ROW | {"body": "__debezium_unavailable_value"}}
    assert "REPLICA IDENTITY FULL" in refusal(update).reason


def test_a_change_streams_day_is_counted_from_1970():
    assert read({"op": "c", "after": ROW | {"published_at": 20518}}).published.day == 6


@pytest.mark.parametrize(
    ("record", "source"),
    [
        ({"title": f"{TITLE} - Saltmarsh Gazette"}, OUTLET),
        ({"title": f"{TITLE} | Reuters"}, "Reuters"),
        ({"title": f"{TITLE} - Kestrel", "url": "https://www.kestrel.example/a"}, "Kestrel"),
        ({"title": f"{TITLE} - Kestrel", "source": {"name": "Google News"}}, "Kestrel"),
        ({"title": f"{TITLE} - Reuters", "source": OUTLET}, OUTLET),
        ({"title": f"{TITLE} - union"}, None),
        ({"title": f"{TITLE} | World News"}, None),
        ({"title": "Derby ends level: Saltmarsh - Kestrel"}, None),
    ],
)
def test_the_outlet_after_a_headline_is_the_source_where_there_is_no_better(record, source):
    article = read_article(record)
    assert (article.title, article.source) == (record["title"], source)
