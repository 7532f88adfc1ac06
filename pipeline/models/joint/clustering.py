"""Joins mentions into entities along their antecedents, without joining two different names."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple, Self

import numpy as np

from pipeline.models.joint.arrays import commonest, join_shifted, within
from pipeline.models.joint.forms import Forms
from pipeline.models.joint.mentions import NAME, NOMINAL, Mentions
from pipeline.models.joint.words import Words

# An entity keeps this many different names to check newcomers against, so that a check costs a constant.
_NAMES_CHECKED = 8
# Below even odds, because the rules here refuse many of the wrong links.
_LEAST_ODDS = 0.6
# Two entities are better than a false merge, so names of which neither is a form of the other need these.
_UNLIKE_NAMES_ODDS = 5


@dataclass(frozen=True)
class Clusters:
    """A batch's entities, article by article.

    Attributes:
        owners: Each mention's entity.
        articles: Each entity's article.
        types: Each entity's name type, or -1 if it has no name.
    """

    owners: np.ndarray
    articles: np.ndarray
    types: np.ndarray

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Each part is one article's."""
        return cls(
            join_shifted([part.owners for part in parts], map(len, parts)),
            np.arange(len(parts)).repeat([len(part) for part in parts]),
            np.concatenate([part.types for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.types)


class _Name(NamedTuple):
    """`keys` hashes each content word, and `first_word` is where the first of them stands."""

    keys: list[int]
    whole: int
    initials: int
    first_word: int
    is_person: bool


class _Names:
    """Says whether two groups of name mentions may be one entity's."""

    def __init__(self, words: Words, forms: Forms, is_person: np.ndarray) -> None:
        self._words = words
        self._keys, self._bounds = forms.keys.tolist(), forms.bounds.tolist()
        self._facts = np.column_stack(
            [forms.whole, forms.initials, forms.words[forms.bounds[:-1]], is_person]
        )

    def may_join(self, ours: Iterable[int], theirs: Iterable[int], *, is_sure: bool) -> bool:
        for one, other in product(map(self._name, ours), map(self._name, theirs)):
            if _is_short_form(one, other):
                is_sure = True
            elif self._are_different(one, other):
                return False
        return is_sure

    def _name(self, mention: int) -> _Name:
        return _Name(
            self._keys[self._bounds[mention] : self._bounds[mention + 1]], *self._facts[mention].tolist()
        )

    def _are_different(self, one: _Name, other: _Name) -> bool:
        """Whether two names, of which neither is a form of the other, can't be one entity's."""
        a, b = one.keys, other.keys
        if len(a) < 2 or len(b) < 2:
            return False
        if one.is_person or other.is_person:
            # "Ben Okafor" may be "Benjamin Okafor", but not "Ada Okafor" or "Okafor Holdings".
            shorter, longer = sorted(self._words.written(name.first_word).lower() for name in (one, other))
            return a[-1] != b[-1] or not longer.startswith(shorter)
        # "Norvik Bank" and "Norvik Securities"; "North Korea" and "South Korea".
        return len(a) == len(b) and (a[:-1] == b[:-1] or a[1:] == b[1:])


def _is_short_form(one: _Name, other: _Name) -> bool:
    a, b = set(one.keys), set(other.keys)
    return a <= b or b <= a or one.whole == other.initials or one.initials == other.whole


def cluster_mentions(
    words: Words,
    mentions: Mentions,
    forms: Forms,
    candidates: np.ndarray,
    scores: np.ndarray,
    *,
    name_types: Sequence[str],
) -> Clusters:
    """`candidates` and `scores` have a row for each mention."""
    articles, is_name = words.articles[mentions.lasts], mentions.kinds == NAME
    is_person = is_name & (mentions.types == (name_types.index("person") if "person" in name_types else -1))
    wholes = within(articles, forms.whole)

    # Equal names are one entity's. Bare surnames are left to the model, since two people may share one.
    parents = np.arange(len(mentions))
    _point_to_first_equal(parents, wholes, np.flatnonzero(is_name & ~(is_person & (forms.lengths == 1))))
    links = _links(candidates, scores, is_name)
    roots = _follow_links(parents, links, is_name, wholes, _Names(words, forms, is_person))

    # Entities with no name take their id from their commonest description, so they are one if that is.
    is_named = np.bincount(roots, is_name, len(roots)) > 0
    nominals = np.flatnonzero((mentions.kinds == NOMINAL) & ~is_named[roots])
    described = nominals[commonest(roots[nominals], wholes[nominals])]
    descriptions, joined = np.zeros_like(wholes), np.arange(len(roots))
    descriptions[roots[described]] = wholes[described]
    _point_to_first_equal(joined, descriptions, roots[described])

    firsts, owners = np.unique(joined[roots], return_inverse=True)
    names = np.flatnonzero(is_name)
    typed = names[commonest(owners[names], mentions.types[names])]
    types = np.full(len(firsts), -1)
    types[owners[typed]] = mentions.types[typed]
    return Clusters(owners, articles[firsts], types)


def _point_to_first_equal(parents: np.ndarray, values: np.ndarray, chosen: np.ndarray) -> None:
    _, firsts, groups = np.unique(values[chosen], return_index=True, return_inverse=True)
    parents[chosen] = chosen[firsts][groups]


def _links(
    candidates: np.ndarray, scores: np.ndarray, is_name: np.ndarray
) -> Iterator[tuple[int, int, bool]]:
    """Each mention with each antecedent that it may take, the likeliest links first.

    The flag says that the link may join unlike names. One wrong pronoun must not, so only two names have it.
    """
    odds = np.exp(scores.clip(-30, 30))
    totals = odds.sum(1, keepdims=True)
    # Training spreads the odds over all of an entity's mentions, so it is their sum that must beat "none".
    is_likely = (odds > _LEAST_ODDS) | (odds == odds.max(1, keepdims=True))
    rows, columns = np.nonzero((totals > _LEAST_ODDS) & is_likely)
    order = np.argsort(-odds[rows, columns] / (1 + totals[rows, 0]), kind="stable")
    rows, columns = rows[order], columns[order]
    antecedents = candidates[rows, columns]
    is_sure = is_name[rows] & is_name[antecedents] & (odds[rows, columns] > _UNLIKE_NAMES_ODDS)
    return zip(rows.tolist(), antecedents.tolist(), is_sure.tolist(), strict=True)


def _follow_links(
    start: np.ndarray,
    links: Iterator[tuple[int, int, bool]],
    is_name: np.ndarray,
    wholes: np.ndarray,
    names: _Names,
) -> np.ndarray:
    """Union-find, in which each mention takes one link. Gives each mention's entity's first mention."""
    parents, spelled = start.tolist(), wholes.tolist()
    held = {root: {spelled[root]: root} for root in start[is_name].tolist()}
    is_linked = [False] * len(parents)

    def root(mention: int) -> int:
        while (parent := parents[mention]) != mention:
            parents[mention] = mention = parents[parent]
        return mention

    for mention, antecedent, is_sure in links:
        if is_linked[mention]:
            continue
        kept, joined = root(antecedent), root(mention)
        if kept > joined:
            kept, joined = joined, kept
        if kept != joined and (theirs := held.get(joined)):
            if ours := held.get(kept):
                if not names.may_join(ours.values(), theirs.values(), is_sure=is_sure):
                    continue
                theirs = dict(islice((ours | theirs).items(), _NAMES_CHECKED))
            held[kept] = theirs
        parents[joined] = kept
        is_linked[mention] = True

    roots = np.array(parents, dtype=np.int64)
    while ((above := roots[roots]) != roots).any():
        roots = above
    return roots
