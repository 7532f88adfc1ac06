"""Matches what a model found to what the gold holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from schemas.gold import GoldArticle, GoldMention
from schemas.ranked import Mention

# A gold mention: its entity's index, and its own within that entity.
GoldPlace = tuple[int, int]
# Sets with these labels list only some of an entity's mentions, so the others don't count against it.
_PARTIAL_LABELS = frozenset({"named_salience", "roles", "some_links", "tone", "events"})


@dataclass(frozen=True)
class Alignment:
    """For each found entity, its mentions' gold mentions, and its gold entity. `None` is no match."""

    mentions: list[list[GoldPlace | None]]
    entities: list[int | None]

    def credited(self) -> list[int | None]:
        """`entities`, where only the first to match a gold entity keeps it."""
        first = {gold: place for place, gold in reversed(list(enumerate(self.entities)))}
        return [gold if first[gold] == place else None for place, gold in enumerate(self.entities)]


def align(found: Sequence[Sequence[Mention]], gold: GoldArticle) -> Alignment:
    """`found` holds each entity's mentions."""
    places = {
        (e, m): mention for e, entity in enumerate(gold.entities) for m, mention in enumerate(entity.mentions)
    }
    matches = [[_closest(mention, places) for mention in mentions] for mentions in found]
    least_share = 0 if gold.labels & _PARTIAL_LABELS else 1 / 4
    return Alignment(matches, [_elect(*each, least_share) for each in zip(found, matches, strict=True)])


def _closest(mention: Mention, places: dict[GoldPlace, GoldMention]) -> GoldPlace | None:
    field, start, end = mention.field, mention.start, mention.end
    fits = [
        (fit, place)
        for place, gold in places.items()
        if gold.start < end and start < gold.end and gold.field == field and (fit := _fit(mention, gold))
    ]
    return max(fits)[1] if fits else None


def _fit(mention: Mention, gold: GoldMention) -> float:
    """The overlap over the union. It counts from a half, or from less where the gold's head is held."""
    outer_start, inner_start, inner_end, outer_end = sorted(
        (mention.start, mention.end, gold.start, gold.end)
    )
    overlap = (inner_end - inner_start) / (outer_end - outer_start)
    head_start, head_end = gold.head or (gold.start, gold.end)
    least = 0.5
    if mention.start <= head_start and head_end <= mention.end:
        least = 0 if gold.head else 0.25
    return overlap if overlap >= least else 0


def _elect(
    mentions: Sequence[Mention], matches: Sequence[GoldPlace | None], least_share: float
) -> int | None:
    """The gold entity of half the mentions that match, and that share of all. Pronouns vote only if alone."""
    voters = [
        match for mention, match in zip(mentions, matches, strict=True) if mention.kind != "pronoun"
    ] or matches
    votes = Counter(match[0] for match in voters if match)
    if not votes:
        return None
    winner = max(votes, key=votes.__getitem__)
    return winner if votes[winner] >= max(votes.total() / 2, least_share * len(voters)) else None
