"""Chooses which of a record's values is the article's id, title, text, address, source and date."""

import logging
import re
import shlex
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from schemas.errors import UnusableArticleError
from schemas.fields import (
    ABSENT,
    ARTICLE_FIELDS,
    LOOSE_TEXT_NAMES,
    SUMMARY_NAMES,
    FieldPaths,
    fold_name,
    is_blank,
    value_at,
)
from schemas.shapes import shape_of
from schemas.unknown_fields import FoundField, find_body, find_date, find_source

_KNOWN_NAMES = frozenset(name for names in ARTICLE_FIELDS.values() for name in names)
_TIME_NAMES = ("time", "publishedtime", "publishtime", "pubtime", "publicationtime", "timepublished", "hour")
_ZONE_NAMES = ("timezone", "tz", "zone")
_CLOCK = re.compile(r"\d:\d\d|\d ?[ap]\.?m\b", re.IGNORECASE)
_ONLY_A_CLOCK = re.compile(
    r"\d\d?(?::\d\d){0,2}(?:\.\d+)? ?(?:[ap]\.?m\.?)? ?[a-z]{0,5}(?:[-+][\d:]+)?", re.I
)
_MIDNIGHT = re.compile(r"[T ]0?0:00(?::00(?:\.0+)?)?$")
# A body is told from a second summary by being this long, and twice as long as the first.
_SHORTEST_BODY = 300
_WORDS = {"text": "body", "published": "date", "source": "source"}

# "U . S . tariffs of 2 . 5 % ( update )"
_SPACED_PUNCTUATION = [
    (re.compile(r"(?<=\b[A-Z]) \. (?=[A-Z](?: \.|$))"), "."),
    (re.compile(r"(?<=\d) ([.:]) (?=\d)|(?<=\d) (,) (?=\d\d\d\b)"), r"\1\2"),
    (re.compile(r" ([.,:;!?%)])(?= |$)|(?<!\S)([($£€]) "), r"\1\2"),
]

log = logging.getLogger(__name__)


class PickedFields:
    """Each field's value: by the user's path, else by the record's shape, else by the field's usual names."""

    def __init__(self, record: Mapping[str, Any], paths: FieldPaths) -> None:
        self._record, self._paths = record, paths
        self._names: dict[str, str] = {}
        for name, value in record.items():
            folded = fold_name(name)
            if folded not in self._names or (is_blank(record[self._names[folded]]) and not is_blank(value)):
                self._names[folded] = name
        self._shape = shape_of(self._names)
        # The fields that the user has placed, so that they are not searched for.
        self._placed: set[str] = set()
        self.origins: dict[str, str] = {}
        self.values = {field: value for field in ARTICLE_FIELDS if not is_blank(value := self._pick(field))}
        if self._shape.spaced_punctuation and isinstance(self.values.get("title"), str):
            for spaced, closed in _SPACED_PUNCTUATION:
                self.values["title"] = spaced.sub(closed, self.values["title"])

    def _pick(self, field: str) -> Any:
        if (own := self._paths.get(field)) is not None:
            value = value_at(self._record, own) if own else None
            if value is not ABSENT:
                self._placed.add(field)
                self.origins[field] = own
                return _joined(field, value)
        for path in self._shape.paths.get(field, ()):
            value = _joined(field, value_at(self._record, path))
            if not is_blank(value) and (field != "url" or str(value).startswith("http")):
                self.origins[field] = path
                return value
        for folded in ARTICLE_FIELDS[field]:
            if folded in self._names:
                value = _joined(field, self._record[self._names[folded]])
                has_words = isinstance(value, str) and " " in value.strip()
                if not is_blank(value) and (has_words or folded not in LOOSE_TEXT_NAMES):
                    self.origins[field] = self._names[folded]
                    return value
        return self._shape.outlet if field == "source" else None

    def complete(self, title: str, text: str) -> None:
        """Takes a date and a source from the other fields, or refuses a record that would lose a part."""
        is_summary = fold_name(self.origins.get("text")) in SUMMARY_NAMES
        if "text" not in self._placed and (not text or is_summary):
            body = find_body(self._unread(), title)
            if body and (not text or len(body.value) > max(_SHORTEST_BODY, 2 * len(text))):
                raise _refusal("text", body)
        if self._lacks("published") and (found := find_date(self._unread(), anywhere=not text)):
            self._take("published", found)
        if self._lacks("source") and (found := find_source(self._unread())):
            if found.is_sure or not text:
                self._take("source", found)
            else:
                warn_once(
                    f"The source is not read from {found.path!r}; {field_flag('source', found.path)} would."
                )
        self._add_time_of_day()
        for field, path in self._paths.items():
            if field not in self._placed and field not in self.values:
                warn_once(f"Some records have nothing at {field_flag(field, path)}.")

    def _lacks(self, field: str) -> bool:
        """A record that has the field, and leaves it empty, has no other place for it."""
        is_named = not self._names.keys().isdisjoint(ARTICLE_FIELDS[field])
        return not (is_named or field in self.values or field in self._placed)

    def _unread(self) -> dict[str, Any]:
        taken = set(self.origins.values())
        return {
            name: value
            for name, value in self._record.items()
            if name not in taken and (fold_name(name) not in _KNOWN_NAMES or not isinstance(value, str))
        }

    def _take(self, field: str, found: FoundField) -> None:
        if not found.is_sure:
            raise _refusal(field, found)
        self.values[field], self.origins[field] = found.value, found.path

    def _add_time_of_day(self) -> None:
        """Tables often have the day, the time and the zone in a column each."""
        name = fold_name(self.origins.get("published", ""))
        twins = (name.removesuffix("date") + "time",) if name.endswith("date") else ()
        clock = self._first_of((*twins, *_TIME_NAMES))
        zone = self._first_of(_ZONE_NAMES)
        if "published" not in self.values or not (clock or zone):
            return
        spelled = str(self.values["published"]).strip()
        day = _MIDNIGHT.sub("", spelled)
        is_epoch = day.replace(".", "", 1).isdigit() and len(day) > len("20260314")
        if (
            not is_epoch
            and not _CLOCK.search(day)
            and _CLOCK.search(clock)
            and _ONLY_A_CLOCK.fullmatch(clock)
        ):
            spelled = self.values["published"] = f"{day} {clock}"
        if zone and re.search(r"[T ]\d\d?(?::\d\d){1,2}(?: ?[ap]m)?$", spelled, re.IGNORECASE):
            self.values["published"] = f"{spelled} {zone}"

    def _first_of(self, names: tuple[str, ...]) -> str:
        values = (self._record[self._names[name]] for name in names if name in self._names)
        return next((str(value).strip() for value in values if not is_blank(value)), "")


def field_flag(field: str, path: str) -> str:
    """The flag that reads a field from a path, as a shell takes it."""
    printable = "".join(letter if letter.isprintable() else " " for letter in path[:200])
    return f"--field {shlex.quote(f'{field}={printable}')}"


def _joined(field: str, value: Any) -> Any:
    """A list of paragraphs is one text, and a day and a time are one date."""
    if not isinstance(value, list) or not value or any(isinstance(part, list | Mapping) for part in value):
        return value
    parts = [str(part) for part in value if not is_blank(part)]
    if field != "text":
        return (":" if field == "id" else " ").join(parts)
    if not all(isinstance(part, str | None) for part in value):
        return value
    # A lead often repeats the abstract.
    if len(parts) == 2 and parts[0] in parts[1]:
        return parts[1]
    if any(part.lstrip().startswith("<") for part in parts):
        return "".join(f"<div>{part}</div>" for part in parts)
    return "\n\n".join(parts)


def _refusal(field: str, found: FoundField) -> UnusableArticleError:
    reason = (
        f"the {_WORDS[field]} seems to be in {found.path[:200]!r}, which was not read; "
        f"read it with {field_flag(field, found.path)}, or go without with --field {field}="
    )
    return UnusableArticleError("unread_field", reason)


@lru_cache(maxsize=100)
def warn_once(message: str) -> None:
    log.warning("%s", message)
