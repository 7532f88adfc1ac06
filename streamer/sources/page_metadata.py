"""What a web page says about its own article."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from schemas.dates import is_date
from schemas.fields import fold_name

# Of <meta> tags, as `fold_name` spells them.
_DATE_NAMES = (
    *("articlepublishedtime", "ogarticlepublishedtime", "ogpublishedtime", "datepublished", "parselypubdate"),
    *("pubdate", "publishdate", "publisheddate", "sailthrudate", "dcdateissued", "dctermsissued", "dcdate"),
    "date",
)
_TIME_OF_DAY = re.compile(r"\d:\d\d|\dT\d|\d{9}")
_DEEPEST = 4


def declares_one_article(page: Any) -> bool:
    metadata = _meta_tags(page)
    return (
        metadata.get("ogtype") == "article"
        or "articlepublishedtime" in metadata
        or any("Article" in str(thing.get("@type")) for thing in _linked_data(page))
    )


def site_name(page: Any) -> str:
    return _meta_tags(page).get("ogsitename", "")


def stated_time(page: Any) -> str | None:
    """Of the dates of publication that the page states, the first with a time of day, or else the first."""
    metadata = _meta_tags(page)
    stated = [
        metadata.get(_DATE_NAMES[0]),
        *(thing.get("datePublished") for thing in _linked_data(page)),
        *map(metadata.get, _DATE_NAMES[1:]),
        *page.xpath("//time[@itemprop='datePublished' or @pubdate]/@datetime")[:1],
    ]
    dates = list(filter(is_date, stated)) or list(
        filter(is_date, page.xpath("//article//time/@datetime")[:1])
    )
    return min(map(str, dates), key=lambda spelled: not _TIME_OF_DAY.search(spelled), default=None)


def _meta_tags(page: Any) -> dict[str, str]:
    tags: dict[str, str] = {}
    for tag in page.iter("meta"):
        if content := (tag.get("content") or "").strip():
            for name in filter(None, map(tag.get, ("property", "name", "itemprop"))):
                tags.setdefault(fold_name(name), content)
    return tags


def _linked_data(page: Any) -> list[dict[str, Any]]:
    """The page's own JSON-LD objects, articles first."""
    things: list[dict[str, Any]] = []
    for script in page.xpath("//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            things += _objects(json.loads(script.text or "", strict=False), _DEEPEST)
    return sorted(
        things, key=lambda thing: not any(kind in str(thing.get("@type")) for kind in ("Article", "Post"))
    )


def _objects(value: Any, depth: int) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = [value.get("@graph"), value.get("mainEntity")]
    if isinstance(value, list) and depth:
        for inner in value:
            yield from _objects(inner, depth - 1)
