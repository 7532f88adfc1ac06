"""Chooses among a name's candidates, or none of them, by a log-linear model. `recipe/fit_linker.py` fits it.

"Unknown" scores zero, and each candidate the weighted sum of its features.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from pipeline.identity.builtin import WEIGHTS
from pipeline.identity.candidates import Candidate, Features
from pipeline.identity.context import TOPIC_OF_KIND, Context, areas_of, leading_countries
from pipeline.identity.entries import Entry
from pipeline.identity.spelling import bare, key_of
from schemas.ranked import Mention

LEAST_PROBABILITY = 0.6
HOUSEHOLD_FAME = 4
# The leads over each rival and over "unknown" that no article overturns, so that it isn't read for them.
_SETTLED_LEAD = 3.5
_SETTLED_PRIOR = {"none": 2.2, "name": 2.2, "abbreviation": 2.6, "town": 2.6}
_SMALL_TOWN = 2
_HOPELESS = -7
_MOST_CANDIDATES = 24
_MENTIONS_READ = 2


class Shortlist(NamedTuple):
    """A name's candidates, likeliest first, with their scores before the article is read."""

    key: str
    candidates: tuple[Candidate, ...]
    priors: tuple[float, ...]
    settled: Entry | None
    has_household_name: bool


_NO_CANDIDATES = Shortlist("", (), (), None, False)


@cache
def weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_text(encoding="utf-8"))


def score(features: Features) -> float:
    weight, total = weights().get, 0.0
    for name, value in features:
        total += weight(name, 0) * value
    return total


def make_shortlist(name: str, candidates: Sequence[Candidate]) -> Shortlist:
    if not candidates:
        return _NO_CANDIDATES
    scored = sorted([(score(each.features), each) for each in candidates], key=itemgetter(0), reverse=True)
    kept = [pair for pair in scored[:_MOST_CANDIDATES] if pair[0] > _HOPELESS]
    if not kept:
        return _NO_CANDIDATES
    (prior, best), *rivals = kept
    is_settled = prior >= _SETTLED_PRIOR.get(best.reliance, math.inf) and not any(
        prior - other < _SETTLED_LEAD or (rival.entry.name.startswith("The ") and rival.how == "name")
        for other, rival in rivals
    )
    return Shortlist(
        key_of(name),
        tuple(each for _, each in kept),
        tuple(prior for prior, _ in kept),
        best.entry if is_settled else None,
        any(each.entry.fame >= HOUSEHOLD_FAME for _, each in kept),
    )


def link(shortlist: Shortlist, mentions: Sequence[Mention], context: Context) -> Entry | None:
    if shortlist.settled or not shortlist.candidates:
        return shortlist.settled
    found = probabilities(shortlist, mentions, context)
    best = max(found)
    return shortlist.candidates[found.index(best)].entry if best >= LEAST_PROBABILITY else None


def probabilities(shortlist: Shortlist, mentions: Sequence[Mention], context: Context) -> list[float]:
    evidence = weigh_article(shortlist, mentions, context)
    odds = [math.exp(prior + score(each)) for prior, each in zip(shortlist.priors, evidence, strict=True)]
    total = 1 + sum(odds)
    return [each / total for each in odds]


def weigh_article(shortlist: Shortlist, mentions: Sequence[Mention], context: Context) -> list[Features]:
    """For each candidate, what the article says for and against it."""
    votes = context.votes(without=shortlist.key)
    leaders = leading_countries(votes)
    beside: set[str] = set()
    if any(each.reliance == "national" for each in shortlist.candidates):
        named = [mention for mention in mentions if mention.kind == "name"][:_MENTIONS_READ]
        beside = {place.country for mention in named for place in context.beside(mention)}
    found = []
    for candidate in shortlist.candidates:
        features = _company_kept(candidate, mentions, context)
        if candidate.how == "surname":
            features += _as_surname(candidate.entry, shortlist, mentions, context)
        entry, reliance = candidate.entry, candidate.reliance
        if reliance != "none" or entry.kind == "country":
            home = votes.get(country := entry.country, 0)
            abroad = max([count for count, area in leaders if area != country], default=0)
            features.append((f"{reliance} at home", home / (home + abroad + 1)))
            features.append(
                (f"{reliance} {'abroad' if home else 'only abroad'}", abroad / (home + abroad + 1))
            )
            if beside and reliance == "national":
                features.append(("its country beside it" if country in beside else "another beside it", 1))
            if entry.type == "place" and any(map(votes.get, areas_of(entry)[1:])):
                features.append(("its region is named", 1))
            elif (
                entry.region
                and entry.fame < _SMALL_TOWN
                and country != "GB"
                and entry.region not in context.text
            ):
                features.append(("a small town, and not its state", 1))
        found.append(features)
    return found


def _company_kept(candidate: Candidate, mentions: Sequence[Mention], context: Context) -> Features:
    entry = candidate.entry
    features: Features = []
    if topic := TOPIC_OF_KIND.get(entry.kind):
        topics = context.topics
        length = "full" if candidate.how == "name" and " " in entry.name else "short"
        share = topics.get(topic, 0)
        features += [(f"on topic, {length}", share), (f"off topic, {length}", sum(topics.values()) - share)]
    if entry.kind == "team" and candidate.how != "name":
        features.append(("a team's short name, in sport", context.topics.get("sport", 0)))
    for name in (*entry.related, entry.owner) if entry.owner else entry.related:
        if name.removesuffix(" Party") in context.text:
            features.append(("a related name is there" + ", of a place" * (entry.type == "place"), 1))
            break
    if candidate.how in ("abbreviation", "alias", "short") and _is_named_in_full(entry, mentions, context):
        features.append(("its full name is there", 1))
    if entry.name.startswith("The ") and any(
        _follows_capital_the(mention, context) for mention in mentions[:3]
    ):
        features.append(("The is part of it", 1))
    return features


def _as_surname(
    entry: Entry, shortlist: Shortlist, mentions: Sequence[Mention], context: Context
) -> Features:
    # Were it a lesser relative's surname, it would have been joined to the full name before now.
    if shortlist.has_household_name and entry.fame < HOUSEHOLD_FAME:
        return []
    features: Features = [("its full name is there", 1)] if entry.name in context.text else []
    if entry.kind == "politician" and entry.fame >= HOUSEHOLD_FAME:
        features.append(("a leader's surname", 1))
        if any(map(context.title_before, mentions[:_MENTIONS_READ])):
            features.append(("a leader's surname after a title", 1))
    return features


def _is_named_in_full(entry: Entry, mentions: Sequence[Mention], context: Context) -> bool:
    return " " in entry.name and bare(entry.name) != bare(mentions[0].text) and entry.name in context.text


def _follows_capital_the(mention: Mention, context: Context) -> bool:
    """As in "she wrote in The Atlantic", and not at the start of a sentence."""
    start = mention.start if mention.text.startswith("The ") else mention.start - 4
    around = context.field(mention)[max(0, start - 2) : start + 4]
    return mention.field == "text" and around.endswith(" The ") and (around[0].isalpha() or around[0] == ",")
