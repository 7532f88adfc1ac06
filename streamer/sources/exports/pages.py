"""Tells a web page of many articles from one of a single article, and splits it."""

import copy
from typing import Any

from schemas.errors import UnusableArticleError
from schemas.markup import as_text
from streamer.sources.exports.lines import (
    Fields,
    article_fields,
    paragraphs_of,
    refusal,
)
from streamer.sources.exports.text import read_dated, split_text
from streamer.sources.page_metadata import declares_one_article

# A page's own article has this share of the text; the rest are teasers for others.
_MAIN_SHARE = 0.8
_HEADINGS = ("h1", "h2", "h3", "h4")
_LINKED_HEADING = "(.//h1|.//h2|.//h3|.//h4)[1][.//a or ancestor::a]"


def split_html(page: Any) -> list[Fields] | None:
    """The articles of a parsed page that has several, or `None`. Raises `UnusableArticleError`."""
    if declares_one_article(page):
        return None
    elements = page.xpath("//article[not(ancestor::article|ancestor::aside|ancestor::nav|ancestor::footer)]")
    parts = [
        element for element in elements if _heading(element) is not None and element.find(".//p") is not None
    ]
    if _are_peers(parts, page):
        return [_read_element(element) for element in parts]
    if elements:
        return None
    if len(page.xpath("//h1[following-sibling::p]")) > 2:
        raise refusal("seems to hold several articles, each under a main heading")
    page = copy.deepcopy(page)
    for element in page.xpath("//nav|//aside|//footer"):
        element.drop_tree()
    for rule in page.iter("hr"):
        rule.tag, rule.text = "p", "-----"
    return split_text(_text_of(page))


def _are_peers(parts: list[Any], page: Any) -> bool:
    """Whether these <article> elements are the page's content, and not one article and teasers for others."""
    if len(parts) < 2 or len({_heading(part).tag for part in parts}) > 1:
        return False
    sizes, unlinked = (
        list(map(_prose_length, parts)),
        [part for part in parts if not part.xpath(_LINKED_HEADING)],
    )
    is_all = sum(sizes) > _MAIN_SHARE * _prose_length(page)
    return is_all and len(unlinked) != 1 and (len(unlinked) > 1 or max(sizes) < _MAIN_SHARE * sum(sizes))


def _prose_length(element: Any) -> int:
    paragraphs = element.xpath(".//p[not(ancestor::aside|ancestor::nav|ancestor::footer)]")
    return sum(len(paragraph.text_content()) for paragraph in paragraphs)


def _heading(element: Any) -> Any:
    return next(element.iter(*_HEADINGS), None)


def _read_element(element: Any) -> Fields:
    heading, stated = _heading(element), element.xpath(".//time/@datetime")
    title, link = _text_of(heading), heading.xpath(".//a[starts-with(@href, 'http')]/@href")
    heading.drop_tree()
    paragraphs = paragraphs_of(_text_of(element))
    fields = read_dated([title, *paragraphs]) or article_fields(title, paragraphs, None, "")
    return fields | {
        "url": link[0] if link else None,
        "published": stated[0] if stated else fields["published"],
    }


def _text_of(element: Any) -> str:
    from lxml import html

    try:
        return as_text(f"<div>{html.tostring(element, encoding='unicode', with_tail=False)}</div>")
    except ValueError as error:
        raise UnusableArticleError("invalid_html", f"it {error}") from None
