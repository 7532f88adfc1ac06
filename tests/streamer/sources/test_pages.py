import json
from datetime import UTC, datetime

import pytest

from tests.sites import STORY

MORE = [
    "Later in the day the mayor said that the city would pay for a mediator to bring both sides together.",
    "Two shipping lines have already sent their vessels to Antwerp, where the quays are said to be full.",
]
CANONICAL = '<link rel="canonical" href="https://gazette.example/2026/03/05/strike">'


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(*, head="", header="", heading="<h1>Dockers halt the port</h1>", body=None, after=""):
    article = f"<article>{heading}{body or paragraphs(STORY)}</article>"
    return f"<html><head>{head}</head><body>{header}<main>{article}{after}</main></body></html>"


def linked(**data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    "parts",
    [
        {"head": '<meta property="article:published_time" content="2026-03-05T22:20:00-08:00">'},
        {"head": '<meta name="pubdate" content="Fri, 06 Mar 2026 11:50:00 IST">'},
        {
            "head": linked(
                **{"@graph": [{"@type": "NewsArticle", "datePublished": "2026-03-06T06:20:00.000Z"}]}
            )
        },
        {"heading": '<h1>Dockers halt the port</h1><time datetime="2026-03-06T07:20+01:00">Today</time>'},
    ],
    ids=range(4),
)
def test_a_pages_own_date_wins_over_its_address(read, parts):
    [article], _ = read("a.html", page(**parts | {"head": CANONICAL + parts.get("head", "")}))
    assert article.published == datetime(2026, 3, 6, 6, 20, tzinfo=UTC)


def test_a_pages_doubtful_date_is_refused_until_its_order_is_given(read):
    content = page(head='<meta name="date" content="06/03/2026">')
    assert "--date-order" in read("a.html", content)[1][0]
    assert read("a.html", content, date_order="dmy")[0][0].published.month == 3


def test_the_address_dates_a_page_that_states_nothing(read):
    assert read("a.html", page(head=CANONICAL))[0][0].published == datetime(2026, 3, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "classes",
    [
        ("article-body", "article-body"),
        ("article-body part-1", "article-body part-2"),
        ("article-body", "more"),
    ],
)
def test_a_body_that_an_advertisement_parts_is_read_whole(read, classes):
    first, second = (
        f'<div class="{name}">{paragraphs(part)}</div>'
        for name, part in zip(classes, (STORY, MORE), strict=True)
    )
    [article], _ = read(
        "a.html", page(body=f'<div>{first}</div><div class="ad">Advertisement</div><div>{second}</div>')
    )
    assert article.text.split("\n\n") == STORY + MORE


@pytest.mark.parametrize(
    ("head", "masthead"),
    [
        ('<meta property="og:site_name" content="The Gazette">', "The Gazette"),
        ("<title>Dockers halt the port | Gazette</title>", "Gazette"),
        ("<title>The Saltmarsh Evening Gazette</title>", '<a href="/">The Saltmarsh Evening Gazette</a>'),
        ("<title>Dockers halt the port</title>", "The Saltmarsh Evening Gazette"),
    ],
    ids=range(4),
)
def test_the_sites_name_in_the_main_heading_is_not_the_headline(read, head, masthead):
    content = page(
        head=head, header=f"<header><h1>{masthead}</h1></header>", heading="<h2>Dockers halt the port</h2>"
    )
    [article], _ = read("a.html", content)
    assert (article.title, article.text.split("\n\n")) == ("Dockers halt the port", STORY)


@pytest.mark.parametrize("tag", ["h1", "h2"])
def test_teasers_for_other_articles_do_not_make_a_page_an_export(read, tag):
    cards = "".join(
        f'<article><h2><a href="/{n}">Report {n}</a></h2><p>{MORE[n]}</p></article>' for n in (0, 1)
    )
    [article], _ = read("a.html", page(heading=f"<{tag}>Dockers halt the port</{tag}>", after=cards))
    assert (article.title, article.text.split("\n\n")[:3]) == ("Dockers halt the port", STORY)
