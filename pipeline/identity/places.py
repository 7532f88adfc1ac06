"""The fixed forms that say which place of a name is meant: "Portland, Maine" and "the state of Georgia"."""

import re

from pipeline.identity.context import Context
from pipeline.identity.entries import Entry, Identity
from pipeline.identity.linker import Shortlist
from pipeline.identity.matching import Find, find_areas, is_in, place_name
from pipeline.identity.spelling import key_of
from schemas.ranked import Mention

# "Paris, Texas", but not the list "Paris, Texas and Rome", nor "in Paris, Texas Governor Ada Okafor",
# nor the start of a word whose accent is a character of its own.
_AREA = re.compile(
    r", ((?:[A-Z]\.){2}|[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}\b)"
    r"(?!,? (?:and|or) [A-Z]|, [A-Z][a-z]+(?:,| and| or)| [A-Z]|['’]s|[\u0300-\u036f])"
)
_STATE_BEFORE = re.compile(r"\b(?:[Ss]tate of|[Uu]pstate) $")
_STATE_AFTER = re.compile(r" [Ss]tate\b(?! [A-Z])")
_SENTENCE_END = re.compile(r"[a-z]{3}[.!?]\s|\n")
_NEARBY = 80
# In a list of cities, these are cities.
_ALSO_CITIES = frozenset({"New York", "Washington", "Quebec", "Victoria", "Georgia"})


def pin(mention: Mention, shortlist: Shortlist, context: Context, find: Find) -> Identity | None:
    """The place that the words beside this mention mean, if they leave no doubt."""
    text, comma = context.field(mention), mention.text.find(", ")
    if area := _AREA.match(text, mention.end if comma < 0 else mention.start + comma):
        places = [each.entry for each in shortlist.candidates if each.entry.kind == "city"]
        if found := _town_in(area[1], place_name(mention.text), places, find):
            return found
    if len(shortlist.candidates) < 2:
        return None
    first, second = (each.entry for each in shortlist.candidates[:2])
    state = first if first.kind == "state" else second if second.kind == "state" else None
    if not state or shortlist.settled is state:
        return None
    other = second if state is first else first
    before = _STATE_BEFORE.search(text, max(0, mention.start - 10), mention.start)
    if before or _STATE_AFTER.match(text, mention.end):
        return Identity.of(state)
    return _by_nearest_town(mention, state, other, context)


def _town_in(area_name: str, name: str, towns: list[Entry], find: Find) -> Identity | None:
    areas = find_areas(find, area_name)
    for town in towns:
        if any(is_in(town, area) for area in areas) and (
            town is towns[0] or area_name not in _ALSO_CITIES or towns[0].fame < 3
        ):
            return Identity.of(town)
    # A town too small to be known is still not its famous namesake.
    state = next((area for area in areas if area.kind == "state"), None)
    if towns and state and area_name not in _ALSO_CITIES and key_of(name) != key_of(state.name):
        return Identity(f"place:{key_of(f'{name} {state.name}')}", f"{name}, {state.name}", "place")
    return None


def _by_nearest_town(mention: Mention, state: Entry, other: Entry, context: Context) -> Identity | None:
    """A town in the sentence tells a state from a country. From a city, only "Seattle, Washington" does."""
    text = context.field(mention)
    if other.kind != "country" and text[max(0, mention.start - 2) : mention.start] != ", ":
        return None
    start, end = max(0, mention.start - _NEARBY), mention.end + _NEARBY
    start = max((stop.end() for stop in _SENTENCE_END.finditer(text, start, mention.start)), default=start)
    end = next((stop.end() for stop in _SENTENCE_END.finditer(text, mention.start, end)), end)
    for distance, town in sorted(context.landmarks_between(mention, start, end), key=lambda pair: pair[0]):
        if town.kind != "city" or town.id == other.id:
            continue
        if other.kind == "country" and is_in(town, other):
            return Identity.of(other)
        if is_in(town, state) and (other.kind == "country" or (distance <= 2 and not is_in(other, state))):
            return Identity.of(state)
    return None
