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
from pipeline.identity.context import TOPIC_OF_KIND, Context, areas_of
from pipeline.identity.entries import Entry
from pipeline.identity.spelling import bare, key_of
from schemas.ranked import Mention

LEAST_PROBABILITY = 0.6
HOUSEHOLD_FAME = 4
# The leads over each rival and over "unknown" that no article overturns, so that it isn't read for them.
_SETTLED_LEAD = 3.5
_SETTLED_PRIOR = {"none": 2.2, "name": 2.2, "abbreviation": 2.6, "town": 2.6}
_SMALL_TOWN = 2
_FAMOUS_TEAM = 3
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
    needed = math.inf if best.needs_backing else _SETTLED_PRIOR.get(best.reliance, math.inf)
    is_settled = prior >= needed and not any(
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
    found = []
    for candidate in shortlist.candidates:
        features = _company_kept(candidate, shortlist, mentions, context)
        if candidate.how == "surname":
            features += _as_surname(candidate.entry, shortlist, mentions, context)
        if candidate.reliance != "none" or candidate.entry.kind == "country":
            features += _setting(candidate, shortlist, context)
        if candidate.reliance == "national" and (beside := _countries_beside(mentions, context)):
            is_its = candidate.entry.country in beside
            features.append(("its country beside it" if is_its else "another beside it", 1))
        found.append(features)
    return found


def _countries_beside(mentions: Sequence[Mention], context: Context) -> set[str]:
    named = [mention for mention in mentions if mention.kind == "name"][:_MENTIONS_READ]
    return {country for mention in named for country in context.countries_beside(mention)}


def _setting(candidate: Candidate, shortlist: Shortlist, context: Context) -> Features:
    """How much of the article is set in the candidate's country, and in its region."""
    entry, reliance = candidate.entry, candidate.reliance
    country, (votes, leaders) = entry.country, context.votes(without=shortlist.key)
    home, abroad = votes.get(country, 0), next((count for count, area in leaders if area != country), 0)
    features: Features = [
        (f"{reliance} at home", home / (home + abroad + 1)),
        (f"{reliance} {'abroad' if home else 'only abroad'}", abroad / (home + abroad + 1)),
    ]
    if entry.type != "place":
        return features
    if entry.kind == "state" and shortlist.candidates[0].entry.kind == "country":
        features.append(("a state with a country's name, at home", features[0][1]))
    if any(map(votes.get, areas_of(entry)[1:])):
        features.append(("its region is named", 1))
    elif entry.region and entry.fame < _SMALL_TOWN and country != "GB" and entry.region not in context.text:
        features.append(("a small town, and not its state", 1))
    return features


def _company_kept(
    candidate: Candidate, shortlist: Shortlist, mentions: Sequence[Mention], context: Context
) -> Features:
    """The article's topic, and the other names in it."""
    entry, needs_backing = candidate.entry, candidate.needs_backing
    features: Features = []
    if topic := TOPIC_OF_KIND.get(entry.kind):
        topics = context.topics
        length = "full" if candidate.how == "name" and " " in entry.name else "short"
        share = topics.get(topic, 0)
        features += [(f"on topic, {length}", share), (f"off topic, {length}", sum(topics.values()) - share)]
        if entry.kind == "team" and candidate.how != "name" and share:
            features.append(("a team's short name, in sport", share))
            needs_backing = needs_backing and _lacks_its_town(entry, context)
    for name in (*entry.related, entry.owner) if entry.owner else entry.related:
        if name.removesuffix(" Party") in context.text:
            features.append(("a related name is there" + ", of a place" * (entry.type == "place"), 1))
            needs_backing = False
            break
    if candidate.how in ("abbreviation", "alias", "short") and _is_named_in_full(entry, shortlist, context):
        features.append(("its full name is there", 1))
    elif needs_backing:
        features.append(("nothing backs a common name", 1))
    if entry.name.startswith("The ") and any(_follows_capital_the(each, context) for each in mentions[:3]):
        features.append(("The is part of it", 1))
    return features


def _lacks_its_town(team: Entry, context: Context) -> bool:
    """In North America many colleges are the Tigers or the Eagles too."""
    return (
        team.country in ("US", "CA") and team.fame < _FAMOUS_TEAM and team.name.split()[0] not in context.text
    )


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


def _is_named_in_full(entry: Entry, shortlist: Shortlist, context: Context) -> bool:
    names = (entry.name, *entry.aliases) if entry.unsure else (entry.name,)
    return any(" " in name and name in context.text and key_of(bare(name)) != shortlist.key for name in names)


def _follows_capital_the(mention: Mention, context: Context) -> bool:
    """As in "she wrote in The Atlantic", and not at the start of a sentence."""
    start = mention.start if mention.text.startswith("The ") else mention.start - 4
    around = context.field(mention)[max(0, start - 2) : start + 4]
    return mention.field == "text" and around.endswith(" The ") and (around[0].isalpha() or around[0] == ",")
