"""A watchlist's file, and the cells of a row."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from cleanco import basename

from pipeline.identity.resolver import resolve
from pipeline.identity.spelling import key_of
from schemas.errors import NewsrankError
from schemas.ranked import ENTITY_TYPES, EVENT_TYPES
from streamer.sources.lists import Row, read_list, read_text
from streamer.stores.watchlists import Watched, Watchlist

_TICKER = ("ticker", "tickers", "symbol", "symbols", "tickersymbol")
_COLUMNS = {
    "name": (
        *("name", "names", "entity", "entityname", "company", "companyname", "companies", "security"),
        *("securityname", "issuer", "issuername", "holding", "holdingname", *_TICKER, "isin"),
    ),
    "ticker": _TICKER,
    "type": ("type", "entitytype"),
    "least_salience": ("leastsalience", "minsalience", "minimumsalience", "salience", "threshold"),
    "tone": ("tone", "tones", "sentiment"),
    "events": ("events", "event", "eventtypes", "eventtype"),
    "every_article": ("everyarticle", "allarticles", "every"),
}
_TONES = {"bad": "bad", "negative": "bad", "neutral": "neutral", "good": "good", "positive": "good"}
_EVENTS = {**{event: event for event in EVENT_TYPES}, "labor": "labour"}
_YES, _NO = ("yes", "y", "true", "1", "x"), ("", "no", "n", "false", "0")
_LONGEST_NAME = 200
_SALIENCE = re.compile(r"(\d*[.,]?\d+(?:[eE][-+]?\d+)?) ?(%?)")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")
_SEPARATOR = re.compile(r"[;\t|]|(?<!\d),|,(?!\d{3}\b)")
_CELL = re.compile(rf"{'|'.join(ENTITY_TYPES)}|0?\.\d+", re.IGNORECASE)
_PERSONAL_SUFFIX = re.compile(r"(?:[JS]r|II|III|IV)\.?")


def read_watchlist(path: Path) -> Watchlist:
    """The list is named after its file. Raises `NewsrankError`, naming the line, for any fault."""
    rows = read_list(path, _COLUMNS, plain_column="name")
    quoted = set(re.findall(r'"([^"\n]+)"', read_text(path)))
    for row in rows:
        if row.cells["name"] not in quoted and sum(map(bool, row.cells.values())) == 1:
            _refuse_several_cells(row)
    return Watchlist(name=path.stem, file=path, rows=tuple(dict.fromkeys(map(_read_row, rows))))


def read_cells(cells: Mapping[str, str | None]) -> Watched:
    """A row from what was typed for each column, as into a form."""
    filled = {column: (cells.get(column) or "").strip() for column in _COLUMNS}
    return _read_row(Row(repr(filled["name"][:40]), filled))


def check_list_name(name: str) -> str:
    if not key_of(name) or len(name) > _LONGEST_NAME or not name.isprintable() or name != name.strip():
        raise NewsrankError(f"{name[:40]!r} can't name a watchlist: use plain text, such as energy-desk")
    return name


def _refuse_several_cells(row: Row) -> None:
    """ "Acme, Inc." is one name, but "Acme, Tarn" would silently match nothing."""
    name = row.cells["name"]
    first, *others = (part.strip() for part in _SEPARATOR.split(name))
    if any(map(_CELL.fullmatch, others)):
        raise row.error(f"{name!r} has several cells, so the file needs a header: name,type,least_salience")
    if all(map(_is_suffix, others)):
        return
    if len(others) == 1 and _is_known_as_one(name, first, others[0]):
        return
    raise row.error(
        f"{name[:80]!r} seems to be several names or cells. Give each name a line of its own, or the file "
        'a header with the column `name`. If it is one name, put it in "quotes"'
    )


def _is_known_as_one(name: str, first: str, second: str) -> bool:
    """Of a place, the resolver drops whatever follows a comma, so that alone shows nothing."""
    whole = resolve(name)
    return whole.is_known and (
        whole.ids != resolve(first).ids
        or second.endswith(" of")
        or not set(whole.ids).isdisjoint(resolve(second).ids)
    )


def _is_suffix(part: str) -> bool:
    """Whether it is empty, a legal form or the like."""
    return not part or bool(_PERSONAL_SUFFIX.fullmatch(part)) or basename(f"Firm {part}") == "Firm"


def _read_row(row: Row) -> Watched:
    name, ticker = " ".join(row.cells["name"].split()).strip(",;| "), row.cells["ticker"]
    if not key_of(name):
        raise row.error("the name is missing")
    if len(name + ticker) > _LONGEST_NAME or _CONTROL_CHARACTER.search(name + ticker):
        raise row.error(f"{name[:40]!r} is no name: a name is plain text of up to {_LONGEST_NAME} characters")
    every_article = row.cells["every_article"].casefold()
    if every_article not in _YES + _NO:
        raise row.error(f"every_article can't be {row.cells['every_article']!r}; use yes, no or nothing")
    return Watched.model_validate(
        {
            "name": name,
            "ticker": ticker if ticker not in ("", name) else None,
            "type": row.entity_type(),
            "least_salience": _read_salience(row),
            "tones": _read_choices(row, "tone", _TONES),
            "events": _read_choices(row, "events", _EVENTS),
            "every_article": every_article in _YES,
        }
    )


def _read_salience(row: Row) -> float | None:
    spelled = row.cells["least_salience"]
    if spelled.lower() in ("", "main"):
        return None
    number = _SALIENCE.fullmatch(spelled)
    if number and (salience := float(number[1].replace(",", ".")) / (100 if number[2] else 1)) <= 1:
        return salience
    raise row.error(f"{spelled!r} is not a salience; use a number from 0 to 1, or nothing for main entities")


def _read_choices(row: Row, column: str, valid: Mapping[str, str]) -> Sequence[str]:
    words = set(re.findall(r"[^\s,;|/+]+", row.cells[column].casefold())) - {"and", "or"}
    if words & {"any", "all"}:
        return ()
    for word in sorted(words - valid.keys()):
        raise row.error(f"{column} can't be {word!r}; use any of {', '.join(dict.fromkeys(valid.values()))}")
    return sorted({valid[word] for word in words})
