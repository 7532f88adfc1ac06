"""Looks through the fields that have no known name for a record's body, date and source."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from schemas.dates import is_date
from schemas.fields import fold_name
from schemas.outlets import is_outlet

_DEEPEST = 5
_ITEMS_OF_A_LIST = 20
_LONGEST_OUTLET = 80

# The patterns are for names as `fold_name` spells them. These objects describe the article itself.
_ABOUT_THE_ARTICLE = re.compile(r"meta|metadata|fields|attributes|properties|data|article|info|details|dates")
# The best first.
_DATE_NAMES = [
    re.compile(r"publi|^pub|post|issued|releas|filed|written"),
    re.compile(r"^(?:article|news|story)?(?:date|time|datetime|timestamp)(?:utc|gmt|iso|ms|str|string)?$"),
    re.compile(r"creat|seen|^(?:when|day|dt|ts|datum)$"),
    re.compile(r"updat|modif|edited|revised"),
]
# When the record was handled, or when its licence ends.
_OTHER_DATE = re.compile(
    r"crawl|scrap|fetch|ingest|load|index|process|receiv|insert|retriev|collect|import|export|sync|access"
    r"|captur|archiv|extract|sent|expir|embargo|until|valid|tsms|tsus|tsns"
)
_SOURCE_NAME = re.compile(
    r"(?:news|media|source|web)?(?:source|publisher|publication|outlet|paper|site|domain|provider|agency|feed"
    r"|journal|magazine|wire|broadcaster)(?:common)?(?:name|title)?"
)
_NO_SOURCE = re.compile(
    r"section|categor|topic|tag|keyword|author|byline|compan|firm|entit|query|type|url|id$"
)
_NO_BODY = re.compile(
    r"caption|credit|copyright|rights|licen[cs]e|usage|disclaimer|ednote|alt$|alttext|image|photo|thumbnail"
    r"|multimedia|keyword|tags|byline|author|associations|related|highlight|title|headline"
)
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)]*(?:</\w+>)*\s*$")


@dataclass(frozen=True, slots=True)
class FoundField:
    """`is_sure` says that the field's name, too, speaks for it."""

    path: str
    value: Any
    is_sure: bool = False


def find_body(unread: Mapping[str, Any], title: str) -> FoundField | None:
    """The longest prose that is more than the title again."""
    found = [
        FoundField(".".join(path), value)
        for path, value in _leaves(unread, in_lists=True)
        if isinstance(value, str)
        and is_prose(value)
        and value.strip() not in title
        and not any(_NO_BODY.search(fold_name(name)) for name in path)
    ]
    return max(found, key=lambda field: len(field.value), default=None)


def is_prose(text: str) -> bool:
    """Not a name, a label or a list of keywords."""
    words = text.split(maxsplit=50)[:50]
    if len(words) < 4 or sum(word.endswith((",", ";", "|")) for word in words) > len(words) / 3:
        return False
    is_running = len(words) >= 10 and sum(word.islower() for word in words) > len(words) / 2
    return is_running or len(words) >= 30 or bool(_SENTENCE_END.search(text[-40:]))


def find_date(unread: Mapping[str, Any], *, anywhere: bool) -> FoundField | None:
    found = []
    for path, value in _leaves(unread):
        name = fold_name(path[-1])
        rank = next((rank for rank, names in enumerate(_DATE_NAMES) if names.search(name)), None)
        is_near = _is_near(path)
        # A number under any other name is more likely an id.
        may_be = (
            isinstance(value, date) or rank is not None or (isinstance(value, str) and not value.isdigit())
        )
        if may_be and (is_near or anywhere) and not _OTHER_DATE.search(name) and is_date(value):
            order = rank if is_near and rank is not None else len(_DATE_NAMES)
            found.append((order, FoundField(".".join(path), value, is_sure=order < len(_DATE_NAMES))))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def find_source(unread: Mapping[str, Any]) -> FoundField | None:
    found = []
    for path, value in _leaves(unread):
        if isinstance(value, str) and any(map(str.isalpha, value[:_LONGEST_OUTLET])):
            # `provider.name` is as good as `provider_name`.
            steps = 2 if len(path) > 1 and fold_name(path[-1]) in ("name", "title") else 1
            name = fold_name("".join(path[-steps:]))
            is_name = (
                len(value) <= _LONGEST_OUTLET and "://" not in value and (name != "domain" or "." in value)
            )
            if is_name and _SOURCE_NAME.fullmatch(name) and _is_near(path[: len(path) - steps + 1]):
                return FoundField(".".join(path), value, is_sure=True)
            if is_name and is_outlet(value.strip()) and not _NO_SOURCE.search(name):
                found.append(FoundField(".".join(path), value))
    return next(iter(found), None)


def _is_near(path: tuple[str, ...]) -> bool:
    return all(_ABOUT_THE_ARTICLE.fullmatch(fold_name(name)) for name in path[:-1])


def _leaves(
    value: Any, path: tuple[str, ...] = (), *, in_lists: bool = False
) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, Mapping):
        for name, inner in value.items() if len(path) < _DEEPEST else ():
            yield from _leaves(inner, (*path, str(name)), in_lists=in_lists)
    elif isinstance(value, list):
        for item in value[:_ITEMS_OF_A_LIST] if in_lists else ():
            if not isinstance(item, list):
                yield from _leaves(item, path, in_lists=True)
    elif value is not None:
        yield path, value
