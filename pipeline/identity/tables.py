"""The text format of the built-in tables, which `data/README.md` describes."""

from collections.abc import Iterable, Iterator

from pipeline.identity.entries import TYPE_OF_KIND, Entry, name_key
from pipeline.identity.spelling import bare

_LINKS = {"q": "wikidata", "g": "geonames", "isin": "isin"}
_NO_TITLE = "?"
_UNSURE = "?"


def read_table(lines: Iterable[str]) -> Iterator[Entry]:
    kind = country = ""
    for line in lines:
        if line.startswith("@"):
            _, kind, country = line.split()
        elif line and not line.startswith("#"):
            yield read_row(line, kind, country)


def read_row(line: str, kind: str, country: str) -> Entry:
    first, *tagged = line.split(" | ")
    fame, _, names = first.partition(" ")
    name, *aliases = names.replace(_UNSURE, "").split("; ")
    cells = dict(cell.split("=", 1) for cell in tagged)
    type, tickers = TYPE_OF_KIND[kind], tuple(cells.get("t", "").split())
    links = {}
    if (title := cells.get("w", name)) != _NO_TITLE:
        links["wikipedia"] = title
    if country != "-":
        links["country"] = country
    if tickers:
        links["ticker"] = tickers[0]
    links.update((_LINKS[tag], value) for tag, value in cells.items() if tag in _LINKS)
    return Entry(
        id=f"{type}:{cells.get('id') or name_key(bare(name), type)}",
        name=name,
        type=type,
        kind=kind,
        fame=float(fame),
        links=links,
        aliases=tuple(aliases),
        people=_names(cells.get("d")),
        postal=_names(cells.get("a")),
        tickers=tickers,
        region=cells.get("in", ""),
        owner=cells.get("o", ""),
        related=_names(cells.get("r")),
        unsure=tuple(each.removesuffix(_UNSURE) for each in names.split("; ") if each.endswith(_UNSURE)),
    )


def _names(cell: str | None) -> tuple[str, ...]:
    return tuple(cell.split("; ")) if cell else ()
