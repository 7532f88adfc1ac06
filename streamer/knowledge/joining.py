"""Decides which imported rows are one entity, which of them newsrank knows already, and their ids."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache

from pipeline.identity.builtin import built_in
from pipeline.identity.entries import UNTYPED, Entry, code_key, root_key, without_description
from pipeline.identity.spelling import key_of

# Each of these names one entity.
SURE_LINKS = ("wikidata", "cik", "isin", "wikipedia", "geonames")
# A firm has an ISIN for each class of its shares, so two of those don't make two firms.
_PARTING_LINKS = ("wikidata", "cik", "wikipedia", "geonames")
_MOST_NAMESAKES = 200


def family_of(entry: Entry) -> str:
    """Rows of one entity share this, or else one of the `SURE_LINKS`."""
    return without_description(entry.id.partition(":")[2]) or entry.id


def join(family: Iterable[Entry]) -> Iterator[Entry]:
    """One entry for each entity. The best-known rows come first."""
    found: list[Entry] = []
    for row in family:
        same = next((each for each in found if _share_a_link(each, row)), None)
        same = same or next((each for each in found if _are_alike(each, row)), None)
        if same and same.kind == UNTYPED:
            same.id, same.type, same.kind = row.id, row.type, row.kind
        if same:
            same.absorb(row)
        elif len(found) < _MOST_NAMESAKES:
            found.append(row)
        else:
            yield row
    yield from found


def _share_a_link(one: Entry, other: Entry) -> bool:
    """Lists often give a firm the ISIN of another with the same ticker, so then the names must fit."""
    shared = [kind for kind in SURE_LINKS if kind in one.links and one.links[kind] == other.links.get(kind)]
    return bool(shared) and (shared != ["isin"] or one.resembles(other.name) or other.resembles(one.name))


def _differ(one: Entry, other: Entry, kinds: Iterable[str]) -> bool:
    return any(
        kind in one.links and one.links[kind] != other.links.get(kind, one.links[kind]) for kind in kinds
    )


def _share_a_ticker(one: Entry, other: Entry) -> bool:
    """On another exchange the same letters may be another firm's, but hardly one of the same country."""
    key = code_key if _differ(one, other, ["country"]) else root_key
    return not set(map(key, one.tickers)).isdisjoint(map(key, other.tickers)) and one.resembles(other.name)


def _are_alike(one: Entry, other: Entry) -> bool:
    if _differ(one, other, _PARTING_LINKS):
        return False
    return _share_a_ticker(one, other) or (one.id == other.id and not _differ(one, other, ["country"]))


def built_in_twin(entry: Entry) -> Entry | None:
    """The entity of the built-in knowledge that an imported one is."""
    for kind in SURE_LINKS:
        twin = _by_link().get((kind, entry.links.get(kind, "")))
        is_of_type = twin and (twin.type == entry.type or entry.kind == UNTYPED or kind == "wikipedia")
        if twin and is_of_type and _share_a_link(entry, twin):
            return twin
    key = entry.id.partition(":")[2]
    keys = dict.fromkeys((key, key_of(entry.name), family_of(entry)))
    named = [
        (each, match)
        for each in keys
        for match in built_in().find(each)
        if match.entry.type == entry.type or entry.kind == UNTYPED
    ]
    for _, (twin, _) in named:
        if _share_a_ticker(twin, entry) or _share_a_link(entry, twin):
            return twin
    for ticker in entry.tickers:
        for twin, _ in built_in().find(root_key(ticker)):
            if _share_a_ticker(twin, entry):
                return twin
    alike = [
        twin
        for each, (twin, how) in named
        if each == key and how in ("name", "alias") and _may_be(twin, entry)
    ]
    return max(alike, key=lambda twin: twin.fame, default=None)


def _may_be(twin: Entry, entry: Entry) -> bool:
    if entry.kind == UNTYPED or _differ(twin, entry, (*_PARTING_LINKS, "country")):
        return False
    # One word is the name of many small firms, and another American ticker is another firm's.
    are_american = twin.tickers and entry.tickers and "." not in twin.tickers[0] + entry.tickers[0]
    return not are_american or "-" in entry.id


@cache
def _by_link() -> dict[tuple[str, str], Entry]:
    entries = built_in().entries.values()
    return {
        (kind, entry.links[kind]): entry for entry in entries for kind in SURE_LINKS if kind in entry.links
    }


def with_free_id(entry: Entry, is_taken: Callable[[str], bool]) -> Entry:
    """The best known of several namesakes has the plain id, and each other one adds what tells it apart."""
    marks = [
        entry.links[kind] for kind in ("wikidata", "ticker", "cik", "isin", "country") if kind in entry.links
    ]
    plain = entry.id.partition(":")[2]
    is_built_in = entry.id in built_in().entries or any(
        each.id == entry.id for each, _ in built_in().find(plain)
    )
    choices = [entry.id] * (not is_built_in) + [f"{entry.id}-{key_of(mark)}" for mark in marks]
    free = next((id for id in choices if not is_taken(id)), None)
    number = 2
    while not free:
        free, number = (None if is_taken(id := f"{entry.id}-{number}") else id), number + 1
    return replace(entry, id=free)
