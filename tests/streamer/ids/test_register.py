from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.article import Article
from streamer.ids.register import FILE_NAME, IdRegister
from streamer.ids.signature import Signature
from streamer.sources import DeletionRecord, GoodRecord
from tests.results import NOON

RECALL = Article(
    id="1",
    title="Brindle recalls kettles",
    text="Brindle recalled nine thousand kettles on Monday after their handles melted. The maker blamed a "
    "supplier of plastics, promised refunds to its customers and suspended production at its Lagos factory.",
    source="Wire",
    published=NOON,
)
REGATTA = {"title": "Ito wins the regatta", "text": "Ben Ito sailed through a gale to take the harbour cup."}
TEMPLATE = {name: getattr(RECALL, name).replace("Brindle", "Tarn") for name in ("title", "text")}
MORE = " Regulators in three countries have opened inquiries, and retailers cleared their shelves."
HOUR, MONTH = timedelta(hours=1), timedelta(days=30)
UUID = "0b1f3c52-77aa-4e0c-9d1e-5a6b7c8d9e0f"


def changed(article=RECALL, **changes):
    return article.model_copy(update=changes)


@pytest.fixture
def ids(tmp_path):
    """Each call is another run."""

    def ids(*articles, stored=()):
        register = IdRegister(
            tmp_path, lambda wanted: {each.id: each for each in stored if each.id in wanted}
        )
        return [record.article.id for record in register.settle([GoodRecord("-", each) for each in articles])]

    return ids


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"text": RECALL.text.replace("nine", "ninety")}),
        (
            {},
            {"title": "Melting handles force a recall", "text": RECALL.text + MORE, "published": NOON + HOUR},
        ),
        ({}, {"text": "This report has been withdrawn."}),
        ({}, {name: getattr(RECALL, name).replace("Brindle", "Brindel") for name in ("title", "text")}),
        ({}, {"published": NOON + MONTH}),
        ({"text": ""}, {"title": "Kettle maker Brindle halts a factory"}),
        (
            {"url": "https://wire.example/recall"},
            {"url": "https://wire.example/wider", "title": "A wider recall"},
        ),
        (
            {"url": "https://wire.example/live"},
            {"url": "http://www.wire.example/live/?utm_source=x", **REGATTA},
        ),
        ({"id": UUID}, {"id": UUID, "title": "KILL", "text": "Do not publish."}),
    ],
    ids=["figure", "update", "withdrawal", "spelling", "date", "flash", "address", "live page", "global id"],
)
def test_a_revision_keeps_the_id(ids, first, second):
    assert ids(changed(**first)) == ids(changed(**second)) == [changed(**first).id]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, REGATTA),
        ({"published": None}, {**REGATTA, "published": None}),
        ({}, TEMPLATE),
        ({}, {"text": RECALL.text.replace("nine", "two"), "published": NOON + MONTH}),
        ({"text": ""}, {"title": "Tarn recalls kettles", "text": ""}),
        ({"url": "https://wire.example/"}, {"url": "https://wire.example/", **REGATTA}),
        (
            {"url": "https://wire.example/top"},
            {"url": "https://wire.example/top", **REGATTA, "published": NOON + MONTH},
        ),
        ({"url": "https://wire.example/1"}, {"url": "https://post.example/1", "source": "Post"}),
    ],
    ids=[
        "other news",
        "undated",
        "template",
        "monthly",
        "headlines",
        "front page",
        "reused address",
        "outlet",
    ],
)
def test_an_unrelated_article_gets_an_id_of_its_own(ids, first, second, caplog):
    assert ids(changed(**first)) == ["1"]

    (other,) = ids(changed(**second))

    assert other.startswith("1~") and other in caplog.text
    assert ids(changed(**second), changed(**first)) == [other, "1"]


def test_each_of_the_articles_under_one_id_takes_its_own_revisions_and_deletion(ids, tmp_path):
    regatta = changed(**REGATTA)
    first, second = ids(RECALL, regatta)

    assert ids(changed(text=RECALL.text + MORE), changed(regatta, text=regatta.text + MORE)) == [
        first,
        second,
    ]
    assert IdRegister(tmp_path, dict).settle([DeletionRecord("-", "1")])[0].id == second != first


def test_an_article_that_is_stored_but_not_registered_keeps_its_id(ids):
    unrelated, revision = ids(changed(**REGATTA), changed(text=RECALL.text + MORE), stored=[RECALL])

    assert (unrelated[:2], revision) == ("1~", "1")


def test_the_register_holds_no_words(ids, tmp_path):
    ids(RECALL)

    assert b"rindle" not in (tmp_path / FILE_NAME).read_bytes()


@settings(max_examples=30)
@given(st.text(), st.text(), st.none() | st.text())
def test_a_signature_of_any_article_is_stored_whole(title, text, url):
    signature = Signature.of(changed(title=title, text=text, url=url))

    assert Signature.unpack(signature.pack()) == signature
