"""An article as it enters newsrank, and the one way from a record to an article."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from schemas.dates import DateOrder, read_time
from schemas.errors import UnusableArticleError
from schemas.fields import FieldPaths
from schemas.language import foreign_language
from schemas.markup import as_text
from schemas.outlets import is_google_news, is_list_of_links, outlet_of, without_outlet
from schemas.picking import PickedFields, field_flag
from schemas.shapes import listed_articles, unwrap

# A record is measured in bytes (in a file, in characters), and the rest in characters.
MAX_RECORD = 10_000_000
MAX_LENGTHS = {"id": 2_048, "title": 2_000, "text": 500_000, "url": 8_192, "source": 512}
MAX_WORD = 4_096

# What spreadsheets and data frames write for a missing value.
_PLACEHOLDERS = frozenset({"-", "--", "n/a", "#n/a", "na", "nan", "nat", "none", "null"})
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# What Debezium sends for a long PostgreSQL column that an update left as it was.
_UNAVAILABLE = "__debezium_unavailable_value"
_MOST_EPOCH_DAYS = 100_000
# Kafka Connect's key of one column, where it is written as a string.
_STRUCT_KEY = re.compile(r"Struct\{(?P<name>\w+)=(?P<value>.*)\}")
_TYPE_NAMES = {bool: "true or false", int: "a number", float: "a number", list: "a list", dict: "an object"}


class Article(BaseModel):
    """A news article. The same `id` again is a revision."""

    model_config = ConfigDict(frozen=True)

    id: str = Field(description="If a record has none, one is derived from its URL, else from its content.")
    title: str = Field(default="", description="An article needs a title or a text.")
    text: str = Field(default="", description="HTML is turned into text.")
    url: str | None = None
    source: str | None = Field(default=None, description="The outlet's name.")
    published: AwareDatetime | None = Field(default=None, description="In UTC.")


@dataclass(frozen=True, slots=True)
class DeletionRequest:
    """A record that takes an article back."""

    id: str


def read_message(
    message: bytes,
    *,
    key: bytes | None = None,
    date_order: DateOrder | None = None,
    fields: FieldPaths | None = None,
) -> Article | DeletionRequest:
    """What a JSON object in UTF-8 asks for. Raises `UnusableArticleError`."""
    if len(message) > MAX_RECORD:
        reason = f"the message has {len(message):,} bytes; the limit is {MAX_RECORD:,}"
        raise UnusableArticleError("too_large", reason)
    try:
        content = message.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UnusableArticleError("invalid_encoding", f"not valid UTF-8 at byte {error.start}") from None
    record = parse_json(content)
    if (listed := listed_articles(record, fields or {})) and len(listed) > 1:
        reason = f"the message lists {len(listed):,} articles; send one a message, as `newsrank publish` does"
        raise UnusableArticleError("wrong_type", reason)
    inner = unwrap(record)
    if key and inner.content is None and (inner.is_deletion or inner.envelopes == ["Kafka Connect"]):
        return DeletionRequest(id_in_key(key.decode(errors="replace"), fields))
    return read_record(listed[0] if listed else record, date_order=date_order, fields=fields)


def id_in_key(key: str, fields: FieldPaths | None = None) -> str:
    """A message's key is an article's id, or a row's primary key as Kafka Connect writes it."""
    if not key.startswith(("{", "Struct{")):
        return key
    row: Any = key
    if struct := _STRUCT_KEY.fullmatch(key):
        row = {struct["name"]: struct["value"]}
    else:
        with suppress(UnusableArticleError):
            row = unwrap(parse_json(key)).content
    return _deleted_id(row if isinstance(row, Mapping) else {"id": row}, fields or {})


def parse_json(content: str) -> Any:
    """Raises `UnusableArticleError`."""
    try:
        return json.loads(content, strict=False)
    except json.JSONDecodeError as error:
        reason = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
    except RecursionError:
        reason = "it is nested too deeply"
    except ValueError:
        reason = "a number has too many digits"
    raise UnusableArticleError("invalid_json", f"not valid JSON: {reason}")


def read_record(
    record: Any, *, date_order: DateOrder | None = None, fields: FieldPaths | None = None
) -> Article | DeletionRequest:
    """What a record asks for, in an envelope or not. Raises `UnusableArticleError`."""
    inner = unwrap(record)
    if inner.is_deletion:
        return DeletionRequest(_deleted_id(inner.content, fields or {}))
    return read_article(record, date_order=date_order, fields=fields)


def read_article(
    record: Mapping[str, Any], *, date_order: DateOrder | None = None, fields: FieldPaths | None = None
) -> Article:
    """The article in a record as people write it. Raises `UnusableArticleError`.

    Reading an article's own JSON gives the same article, so one may pass here more than once.
    """
    inner = unwrap(record)
    if inner.is_deletion or (inner.envelopes and inner.content is None):
        raise UnusableArticleError("empty", f"the {inner.envelopes[-1]} record holds no article")
    if not isinstance(inner.content, Mapping):
        reason = f"an article is a JSON object, not {_type_name(inner.content)}"
        raise UnusableArticleError("wrong_type", reason)
    picked = PickedFields(inner.content, fields or {})
    title, text = _read_words(picked)
    picked.complete(title, text)
    if not (title or text):
        found = ", ".join(_quote(name) for name in list(inner.content)[:10]) or "none"
        reason = (
            f"the article has neither title nor text (its fields: {found}); name one with --field title=NAME"
        )
        raise UnusableArticleError("empty", reason)
    given_id, url, source = (_read_label(name, picked.values.get(name)) for name in ("id", "url", "source"))
    article_id = given_id or _derive_id(url, source, title, text)
    source = outlet_of(title, url, source)
    if is_google_news(url):
        title = without_outlet(title, source)
        text = "" if title and is_list_of_links(picked.values.get("text", ""), text, title, source) else text
    if language := foreign_language(f"{title}\n{text}"):
        raise UnusableArticleError("not_english", f"the article is not in English; it looks like {language}")
    _check_words(text)
    when = picked.values.get("published")
    # Kafka Connect writes a column of dates as days since 1970.
    if inner.envelopes and type(when) is int and 0 < when < _MOST_EPOCH_DAYS:
        when = date(1970, 1, 1) + timedelta(days=when)
    published = _read_published(when, date_order)
    return Article(id=article_id, title=title, text=text, url=url, source=source, published=published)


def _read_words(picked: PickedFields) -> tuple[str, str]:
    """The title and the text."""
    for field in ("title", "text"):
        value, path = picked.values.get(field), picked.origins.get(field, "")
        if value == _UNAVAILABLE:
            reason = f"Debezium left out {_quote(path)}; give its table REPLICA IDENTITY FULL"
            raise UnusableArticleError("unread_field", reason)
        first = value[0] if isinstance(value, list) else value
        if isinstance(first, Mapping) and first:
            inner = max(first, key=lambda name: len(first[name]) if isinstance(first[name], str) else 0)
            reason = f"the {field} is {_type_name(value)}; try {field_flag(field, f'{path}.{inner}')}"
            raise UnusableArticleError("wrong_type", reason)
    title, text = (_read_prose(field, picked.values.get(field, "")) for field in ("title", "text"))
    return title, text


def _deleted_id(row: Any, fields: FieldPaths) -> str:
    """The id that the row had as an article."""
    if isinstance(row, Mapping):
        values = PickedFields(row, fields).values
        if given_id := _read_label("id", values.get("id")):
            return given_id
        if url := _read_label("url", values.get("url")):
            return _derive_id(url, None, "", "")
        with suppress(UnusableArticleError):
            return read_article(row, fields=fields).id
    column = str(next(iter(row), "NAME")) if isinstance(row, Mapping) else "NAME"
    reason = f"the deletion names no article; say which field is the id, as in {field_flag('id', column)}"
    raise UnusableArticleError("invalid_tombstone", reason)


def _read_prose(field: str, value: Any) -> str:
    _check_length(field, _as_string(field, value), MAX_RECORD)
    try:
        prose = as_text(_storable(value))
    except ValueError as error:
        raise UnusableArticleError("invalid_html", f"the {field} {error}") from None
    _check_length(field, prose, MAX_LENGTHS[field])
    return "" if prose.isspace() else prose


def _read_label(field: str, value: Any) -> str | None:
    if field == "source" and isinstance(value, Mapping):
        value = value.get("name") or value.get("title") or value.get("domain")
    elif field == "id" and isinstance(value, Mapping):
        value = value.get("$oid", value)  # MongoDB's.
    if value is None:
        return None
    if field != "url" and (type(value) is int or (type(value) is float and value.is_integer())):
        value = str(int(value))
    label = _storable(_as_string(field, value)).strip()
    _check_length(field, label, MAX_LENGTHS[field])
    return label if label and label.casefold() not in _PLACEHOLDERS else None


def _read_published(value: Any, order: DateOrder | None) -> datetime | None:
    if value is None or (isinstance(value, str) and value.strip().casefold() in _PLACEHOLDERS):
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float | date):
        raise UnusableArticleError("wrong_type", f"the date is {_type_name(value)}, not a string or a number")
    try:
        return read_time(value, order=order)
    except ValueError as error:
        raise UnusableArticleError("invalid_date", f"the date {_quote(value)} {error}") from None


def _as_string(field: str, value: Any) -> str:
    if not isinstance(value, str):
        raise UnusableArticleError("wrong_type", f"the {field} is {_type_name(value)}, not a string")
    return value


def _storable(value: str) -> str:
    """Stores take neither NUL nor half an emoji. One character stands in for each, so offsets hold."""
    return (value if value.isascii() else _LONE_SURROGATE.sub("\ufffd", value)).replace("\0", " ")


def _check_length(field: str, value: str, limit: int) -> None:
    if len(value) > limit:
        reason = f"the {field} has {len(value):,} characters; the limit is {limit:,}"
        raise UnusableArticleError("too_large", reason)


def _check_words(text: str) -> None:
    longest = max(map(len, text.split()), default=0) if len(text) > MAX_WORD else 0
    if longest > MAX_WORD:
        reason = f"the text has a word of {longest:,} characters; the limit is {MAX_WORD:,}"
        raise UnusableArticleError("too_large", reason)


def _derive_id(url: str | None, source: str | None, title: str, text: str) -> str:
    # With the source in it, two outlets' copies of one wire report stay two articles.
    content = "\0".join(" ".join(part.split()) for part in (source or "", title, text))
    basis = url or unicodedata.normalize("NFC", content)
    return hashlib.sha256(basis.encode()).hexdigest()[:24]


def _type_name(value: Any) -> str:
    if isinstance(value, str):
        return "a string"
    return "null" if value is None else _TYPE_NAMES.get(type(value), type(value).__name__)


def _quote(value: object) -> str:
    spelled = str(value)
    return repr(spelled if len(spelled) <= 60 else f"{spelled[:60]}…")
