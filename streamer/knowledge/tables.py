"""Reads a user's table of entities: a CSV, such as one from Wikidata, or the SEC's ticker file."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TextIO
from urllib.parse import unquote

from pipeline.identity.builtin import built_in
from pipeline.identity.entries import TYPE_OF_KIND, UNTYPED, Entry, code_key, name_key
from pipeline.identity.spelling import bare, key_of
from schemas.errors import NewsrankError, UnusableArticleError
from schemas.fields import fold_name
from schemas.ranked import ENTITY_TYPES
from streamer.sources.lists import Row
from streamer.sources.streams import bounded_lines, decode, detect_encoding, open_content
from streamer.sources.tables import find_header, read_table

COLUMNS = {
    "name": ("name", "itemlabel", "label", "entity", "entityname", "company", "companyname",
             "securityname", "title"),
    "aliases": ("aliases", "alias", "aka", "synonyms", "synonym"),
    "labels": ("itemaltlabel", "altlabel", "altlabels"),
    "type": ("type", "entitytype", "kind"),
    "country": ("country", "countrycode", "countrylabel"),
    "wikipedia": ("wikipedia", "article", "enwiki", "wikipediatitle"),
    "wikidata": ("wikidata", "item", "qid", "wikidataid"),
    "geonames": ("geonames", "geonameid", "geonamesid"),
    "ticker": ("ticker", "tickers", "symbol", "tickersymbol"),
    "isin": ("isin",),
    "cik": ("cik", "cikstr"),
    "owner": ("owner", "ownerlabel", "parent", "parentlabel"),
    "sitelinks": ("sitelinks", "linkcount"),
    "born": ("born", "birthdate", "dateofbirth"),
    "delisted": ("delisted",),
}  # fmt: skip
_HEAD = 200_000
_LARGEST_JSON = 100_000_000
_LONGEST_NAME = 200
_MOST_ALIASES = 30
_USUAL_FAME = 1.5
_MOST_FAME = 3

_FORMS = {
    "wikidata": re.compile(r"(?:.*/)?(Q\d+)", re.IGNORECASE),
    "geonames": re.compile(r"(\d+)(?:\.0)?"),
    "isin": re.compile(r"([A-Z]{2}[A-Z0-9]{9}\d)", re.IGNORECASE),
    "cik": re.compile(r"0*(\d{1,10})(?:\.0)?"),
}
_NOTHING = frozenset({"", "-", "n/a", "#n/a", "nan", "none", "null"})
# What exchanges and the SEC add to a firm's name.
_SECURITY = re.compile(
    r"(?: \(The\)| ?[/\\][A-Za-z]{2,3}[/\\]?|,? (?:-|(?:Class|Series|Cl) [A-Z]\b"
    r"|(?:Common|Ordinary|Registered|Preferred) S"
    r"|(?:American |Global )?Deposit[ao]ry |(?:Sponsored )?ADR\b).*)+$"
)
_QUALIFIER = re.compile(r" \([^()]*\)$")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f\ud800-\udfff]")
_BETWEEN = re.compile("[|;]")


def read_rows(path: Path) -> Iterator[Row]:
    """A row that can't be read has only the cell `fault`."""
    with _opened(path) as text:
        head = text.read(_HEAD)
    if head.lstrip().startswith(("{", "[")):
        yield from _read_json(path)
        return
    header = find_header(head, COLUMNS, needed=["name", "wikipedia"])
    if header is None:
        raise NewsrankError(f"{path}: no header has a column 'name'; the columns are {', '.join(COLUMNS)}")
    with _opened(path) as text:
        for entry in read_table(text, replace(header, fewest_cells=1)):
            cells = {"fault": entry.error.reason} if entry.error else _cells(entry.fields)
            if any(cells.values()):
                yield Row(f"{path}:{entry.line}", cells)


def count_lines(path: Path, *, at_most: int) -> int:
    with _opened(path) as text:
        return sum(1 for _ in zip(range(at_most), filter(str.strip, bounded_lines(text)), strict=False))


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    try:
        with path.open("rb") as file:
            stream = open_content(file.read)
            yield decode(stream, detect_encoding(stream.peek()))
    except (OSError, EOFError, UnicodeError, UnusableArticleError) as error:
        raise NewsrankError(f"Can't read {path}: {getattr(error, 'strerror', None) or error}") from None


def _read_json(path: Path) -> Iterator[Row]:
    """`company_tickers.json` has a record under each number, and `company_tickers_exchange.json` a table."""
    with _opened(path) as text:
        content = text.read(_LARGEST_JSON + 1)
    if len(content) > _LARGEST_JSON:
        raise NewsrankError(
            f"{path} is over the limit of {_LARGEST_JSON:,} characters for JSON; save it as CSV"
        )
    try:
        found = json.loads(content)
        if isinstance(found, dict) and "fields" in found:
            found = [dict(zip(found["fields"], row, strict=True)) for row in found["data"]]
        records = [_cells(record) for record in (found.values() if isinstance(found, dict) else found)]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        records = []
    if not any(record["name"] for record in records):
        raise NewsrankError(
            f"{path} is neither the SEC's company_tickers.json nor a CSV with a column 'name'"
        )
    yield from (Row(f"{path}: record {number}", cells) for number, cells in enumerate(records, 1))


def _cells(record: Mapping[str, object]) -> dict[str, str]:
    cells = dict.fromkeys(COLUMNS, "")
    for column, name in _columns_of(tuple(record)):
        value = record[name]
        text = "|".join(map(str, value)) if isinstance(value, list) else str(value)
        text = _CONTROL.sub(" ", text).strip()
        if not cells[column] and text.lower() not in _NOTHING:
            cells[column] = text
    return cells


@lru_cache(64)
def _columns_of(names: tuple[str, ...]) -> list[tuple[str, str]]:
    folded = {fold_name(name): name for name in reversed(names)}
    return [
        (column, folded[each])
        for column, spellings in COLUMNS.items()
        for each in spellings
        if each in folded
    ]


def read_entry(row: Row, default_type: str | None) -> Entry:
    """Raises `NewsrankError` for a row that is wrong. Its id is the one that it has if no namesake does."""
    cells = row.cells
    if "fault" in cells:
        raise row.error(cells["fault"])
    links, tickers = _links(row), _tickers(row)
    is_listed = bool(cells["ticker"] or cells["cik"] or cells["isin"])
    name = " ".join((cells["name"] or _QUALIFIER.sub("", links.get("wikipedia", ""))).split())
    # Wikidata gives an item's id where it has no English label.
    if not key_of(name) or name == links.get("wikidata") or len(name) > _LONGEST_NAME:
        raise row.error(f"the name is missing, or has more than {_LONGEST_NAME} characters")
    name = _firm_name(name) if is_listed else name
    kind = cells["type"].casefold()
    if kind not in TYPE_OF_KIND:
        signs = {"company": is_listed, "person": cells["born"], "city": cells["geonames"]}
        kind = row.entity_type() or default_type or next(filter(signs.get, signs), UNTYPED)
    type = kind if kind in ENTITY_TYPES else TYPE_OF_KIND.get(kind, "other")
    aliases = (*_BETWEEN.split(cells["aliases"]), *re.split(r"[|;]|, (?!Inc|Ltd|LLC|Jr)", cells["labels"]))
    others = dict.fromkeys(
        alias for each in aliases if 1 < len(alias := " ".join(each.split())) <= _LONGEST_NAME
    )
    return Entry(
        id=f"{type}:{name_key(bare(name), type) or key_of(name)}",
        name=name,
        type=type,
        kind="company" if is_listed and kind == "organization" else kind,
        fame=_fame(row),
        links=links | ({"ticker": tickers[0]} if tickers else {}),
        aliases=tuple(alias for alias in others if alias != name)[:_MOST_ALIASES],
        tickers=tickers,
        owner=cells["owner"][:_LONGEST_NAME],
    )


def _links(row: Row) -> dict[str, str]:
    cells, links = row.cells, {}
    if title := cells["wikipedia"][: _LONGEST_NAME * 3]:
        links["wikipedia"] = (unquote(title.partition("/wiki/")[2]) if "/wiki/" in title else title).replace(
            "_", " "
        )
    if country := _country_code(cells["country"]):
        links["country"] = country
    for kind, form in _FORMS.items():
        if first := cells[kind] and _BETWEEN.split(cells[kind])[0].strip():
            if not (found := form.fullmatch(first)):
                raise row.error(f"{first[:40]!r} is not a valid {kind} code")
            links[kind] = found[1].zfill(10) if kind == "cik" else found[1].upper()
    return links


@lru_cache(1024)
def _country_code(spelled: str) -> str:
    if spelled.upper() in built_in().countries:
        return spelled.upper()
    return next(
        (entry.country for entry, _ in built_in().find(key_of(bare(spelled))) if entry.kind == "country"), ""
    )


def _tickers(row: Row) -> tuple[str, ...]:
    """A ticker that has been given up may now be another firm's."""
    if row.cells["delisted"].lower() in ("true", "yes", "1"):
        return ()
    symbols = (each.rpartition(":")[2].strip() for each in re.split("[|;,]", row.cells["ticker"]))
    return tuple(dict.fromkeys(code_key(symbol)[1:] for symbol in symbols if 0 < len(symbol) <= 20))


def _firm_name(name: str) -> str:
    """`SUMI MOTOR CORP /DE/` is `Sumi Motor Corp`. A short word with no vowel, or alone, may be initials."""
    name = _SECURITY.sub("", name) or name
    if not name.isupper() or " " not in name:
        return name
    first, *rest = name.split()
    words = [word.capitalize() if re.search("[AEIOUY]|^LTD", word) else word for word in rest]
    return " ".join([first if len(first) < 4 else first.capitalize(), *words])


def _fame(row: Row) -> float:
    """By how many of Wikipedia's languages have a page on it."""
    if not (spelled := row.cells["sitelinks"]):
        return _USUAL_FAME
    if not re.fullmatch(r"\d{1,6}(?:[.,]\d+)?(?:[Ee]\+?0?\d)?", spelled):
        raise row.error(f"{spelled[:40]!r} is not a number of sitelinks")
    return round(min(_MOST_FAME, 0.5 + 1.2 * math.log10(1 + float(spelled.replace(",", ".")))), 1)
