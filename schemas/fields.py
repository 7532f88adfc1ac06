"""The names under which people and programs write an article's fields, and paths into nested records."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

# The user's own path for some of the fields. An empty path leaves its field out.
FieldPaths = Mapping[str, str]

SUMMARY_NAMES = ("description", "summary", "abstract", "leadparagraph", "excerpt", "snippet", "teaser")
# Each field's names, the best first, as `fold_name` spells them.
ARTICLE_FIELDS = {
    "id": ("id", "articleid", "guid", "uuid", "docid"),
    "title": ("title", "headline", "articletitle", "webtitle", "heading", "storytitle", "newstitle", "hed"),
    "text": (
        *("text", "body", "content", "articlebody", "articletext", "bodytext", "fulltext", "maintext"),
        *("contenttext", "contenthtml", "bodyhtml", "html", "article", "bodyxhtml", "articlecontent"),
        *("fullcontent", "storytext", "storybody", "newstext", "plaintext", "paragraphs", "story"),
        *SUMMARY_NAMES,
    ),
    "url": ("url", "link", "articleurl", "weburl", "permalink"),
    "source": ("source", "sourcename", "publisher", "publication", "outlet", "sourcedomain"),
    "published": (
        *("published", "publishedat", "publisheddate", "publishdate", "datepublished", "pubdate"),
        *("publicationdate", "webpublicationdate", "datepublish", "datetime", "date", "timestamp"),
    ),
}
# These may also hold an id, a count or a flag, and are the text only where they hold words.
LOOSE_TEXT_NAMES = frozenset({"paragraphs", "story", *SUMMARY_NAMES[2:]})

# Where a path leads to no field. A field that is there may still hold `None`.
ABSENT: Any = object()

_SEPARATORS = re.compile(r"[\W_]+")
_BETWEEN_STEPS = re.compile(r"[.\[\]]+")
_LONGEST_NAME = 200


def fold_name(name: object) -> str:
    """`pubDate`, `PUB_DATE` and ` Pub date ` are one name."""
    return _fold(str(name)[:_LONGEST_NAME])


@lru_cache(maxsize=4096)
def _fold(name: str) -> str:
    return _SEPARATORS.sub("", name).casefold()


def known_fields(names: Iterable[object], fields: Mapping[str, Sequence[str]]) -> set[str]:
    """Those of the fields that go by one of these names."""
    folded = set(map(fold_name, names))
    return {field for field, spellings in fields.items() if not folded.isdisjoint(spellings)}


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or value is ABSENT or value == [] or (isinstance(value, float) and math.isnan(value))


def value_at(record: Any, path: str) -> Any:
    """What stands at `fields.bodyText`, or `ABSENT`. A column that has the whole path as its name counts.

    In a list, a step is a position (`bodies.0`), a condition (`headlines.role=main`) or a field of each item.
    Paths that are joined by `+` give a list of their values.
    """
    if (whole := _step(record, path) if isinstance(record, Mapping) else ABSENT) is not ABSENT:
        return whole
    if "+" in path:
        found = [value for part in path.split("+") if (value := value_at(record, part)) is not ABSENT]
        return [value for value in found if not is_blank(value)] if found else ABSENT
    for step in filter(None, _BETWEEN_STEPS.split(path.strip())):
        record = _step(record, step)
    return record


def _step(value: Any, step: str) -> Any:
    if isinstance(value, Mapping):
        if step in value:
            return value[step]
        folded = fold_name(step)
        return next((inner for name, inner in value.items() if folded and fold_name(name) == folded), ABSENT)
    if not isinstance(value, list):
        return ABSENT
    if step.isdecimal():
        return value[int(step)] if int(step) < len(value) else ABSENT
    items = [item for item in value if isinstance(item, Mapping)]
    name, is_condition, wanted = step.partition("=")
    if is_condition:
        return [item for item in items if _step(item, name) == wanted]
    return [inner for item in items if not is_blank(inner := _step(item, step))] or ABSENT


def read_field_paths(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A field may go by any of its names: `date` is `published`. Raises `ValueError`."""
    paths: dict[str, str] = {}
    for name, path in pairs:
        field = next(iter(known_fields([name], ARTICLE_FIELDS)), None)
        if field is None:
            raise ValueError(f"{name!r} is not a field; use one of {', '.join(ARTICLE_FIELDS)}")
        if paths.setdefault(field, path.strip()) != path.strip():
            raise ValueError(f"{field} is given twice; to join two fields, write {field}=one+other")
    return paths
