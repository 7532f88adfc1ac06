"""The lists, envelopes and shapes in which articles are delivered. `shapes.toml` describes them."""

import json
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from schemas.fields import ARTICLE_FIELDS, FieldPaths, fold_name, is_blank, known_fields, value_at

_LIST_WITHIN_LEVELS = 3


@dataclass(frozen=True)
class Envelope:
    name: str
    marks: list[list[str]]
    content: str | None = None
    deletes: dict[str, list[str]] = field(default_factory=dict)
    deleted_content: str | None = None


@dataclass(frozen=True)
class Shape:
    name: str = ""
    marks: list[list[str]] = field(default_factory=list)
    paths: dict[str, list[str]] = field(default_factory=dict)
    outlet: str | None = None
    # "U . S . tariffs"
    spaced_punctuation: bool = False


@dataclass(frozen=True)
class Unwrapped:
    content: Any
    is_deletion: bool
    envelopes: list[str]


_DATA = tomllib.loads(files("schemas").joinpath("shapes.toml").read_text(encoding="utf-8"))
_ENVELOPES = [Envelope(**entry) for entry in _DATA["envelope"]]
_ENVELOPE_MARKS = frozenset(name for envelope in _ENVELOPES for marks in envelope.marks for name in marks)
_SHAPES = [
    (frozenset(map(fold_name, marks)), Shape(**entry)) for entry in _DATA["shape"] for marks in entry["marks"]
]
_NO_SHAPE = Shape()


def shape_of(folded_names: Collection[str]) -> Shape:
    return next((shape for marks, shape in _SHAPES if marks.issubset(folded_names)), _NO_SHAPE)


def shape_columns(article_field: str) -> list[str]:
    """The names that a field has where nested records were flattened into a table."""
    paths = (path for _, shape in _SHAPES for path in shape.paths.get(article_field, ()))
    return [fold_name(path) for path in dict.fromkeys(paths) if "." in path]


def unwrap(record: Any) -> Unwrapped:
    """What is inside a record's envelopes, if it has any."""
    if not isinstance(record, Mapping) or _ENVELOPE_MARKS.isdisjoint(record):
        return Unwrapped(record, False, [])
    is_deletion, names = False, []
    for envelope in _ENVELOPES:
        if isinstance(record, Mapping) and any(record.keys() >= set(marks) for marks in envelope.marks):
            names.append(envelope.name)
            is_deletion |= any(str(record.get(key)).lower() in said for key, said in envelope.deletes.items())
            inner = envelope.deleted_content if is_deletion else envelope.content
            record = _parsed(record.get(inner)) if inner else record
    return Unwrapped(record, is_deletion, names)


def _parsed(content: Any) -> Any:
    """Connectors for MongoDB and for plain files carry a document as a string."""
    if isinstance(content, str) and content.startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.loads(content, strict=False)
    return content


def listed_articles(answer: Any, paths: FieldPaths) -> list[Any] | None:
    """The records in an API's answer, or `None` if it is itself a record."""
    if not isinstance(answer, Mapping) or _looks_like_article(answer, paths):
        articles = value_at(answer, "articles") if isinstance(answer, Mapping) else None
        return articles if isinstance(articles, list) and _are_articles(articles, paths) else None
    if unwrap(answer).envelopes:
        return None
    for path in _DATA["lists"]:
        if isinstance(items := value_at(answer, path), list):
            return items
    for path in _DATA["single"]:
        if isinstance(item := value_at(answer, path), Mapping):
            return [item]
    lists = [items for items in _lists_in(answer, _LIST_WITHIN_LEVELS) if _are_articles(items, paths)]
    return lists[0] if len(lists) == 1 else None


def _lists_in(record: Mapping[str, Any], levels: int) -> Iterator[list[Any]]:
    for value in record.values():
        if isinstance(value, list):
            yield value
        elif isinstance(value, Mapping) and levels > 1:
            yield from _lists_in(value, levels - 1)


def _are_articles(items: list[Any], paths: FieldPaths) -> bool:
    """A list of paragraphs or pictures is none: its items have a text or a title, and no more."""
    first = items[0] if items else None
    if not isinstance(first, Mapping):
        return False
    found = known_fields(first, ARTICLE_FIELDS) | {
        name for name, path in paths.items() if path and not is_blank(value_at(first, path))
    }
    return len(found) > 1 and not found.isdisjoint({"title", "text"})


def _looks_like_article(record: Mapping[str, Any], paths: FieldPaths) -> bool:
    own = (value_at(record, paths[name]) for name in ("title", "text") if paths.get(name))
    return (
        not known_fields(record, ARTICLE_FIELDS).isdisjoint({"title", "text"})
        or shape_of(set(map(fold_name, record))) is not _NO_SHAPE
        or any(isinstance(value, str) for value in own)
    )
