"""Decodes an article's relations as one graph, by beam search with global features (Wang 2021, table 6)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

import numpy as np

BEAM_WIDTH = 10
# An edge below this logit is not worth a step of the search.
_LEAST_LOGIT = -2.5
# Graphs are sets of bits, whose cost grows with the edges, so a very long article is searched in parts.
_EDGES_AT_ONCE = 256


class Edge(NamedTuple):
    """`row` is its pair's, among those that the candidates were made from."""

    head: int
    tail: int
    relation: int
    logit: float
    row: int = 0


class _Trigger(NamedTuple):
    """Adding an edge counts `feature` if the graph has one of `needs` and none of `unless`, both bit sets."""

    feature: int
    needs: int
    unless: int


@dataclass(frozen=True)
class GlobalFeatures:
    """Numbers the features. A role is one end of a relation: `2 * relation`, plus 1 for the tail.

    The templates, with their numbers in Wang's table:
        6: edges of each relation between each two entity types.
        7: edges of each relation with each entity type at each end.
        9: entities that have one role several times.
        10: entities that have each two roles at once.
        And one for news, where a pair may hold several relations: pairs that hold each two at once.
    """

    n_types: int
    n_relations: int

    def __len__(self) -> int:
        return self.same_pair(self.n_relations, 0)

    def signature(self, relation: int, head_type: int, tail_type: int) -> int:
        return (relation * self.n_types + head_type) * self.n_types + tail_type

    def typed_role(self, role: int, entity_type: int) -> int:
        return self.signature(self.n_relations, 0, 0) + role * self.n_types + entity_type

    def roles(self, one: int, other: int) -> int:
        """Template 9 where the two are the same, else template 10."""
        n_roles = 2 * self.n_relations
        return self.typed_role(n_roles, 0) + min(one, other) * n_roles + max(one, other)

    def same_pair(self, one: int, other: int) -> int:
        first = self.typed_role(2 * self.n_relations, 0) + (2 * self.n_relations) ** 2
        return first + one * self.n_relations + other


class Candidates:
    """The edges that a graph may have. A graph is an integer, with bit `i` set if it has edge `i`."""

    def __init__(self, edges: Sequence[Edge], types: Sequence[int], features: GlobalFeatures) -> None:
        self.edges = edges
        self._features = features
        self._always: list[list[int]] = []
        self._triggers: list[list[_Trigger]] = []
        roles: dict[int, dict[int, int]] = defaultdict(dict)
        pairs: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
        for index, (head, tail, relation, *_) in enumerate(edges):
            ends = ((head, 2 * relation), (tail, 2 * relation + 1))
            typed_roles = [features.typed_role(role, types[entity]) for entity, role in ends]
            self._always.append([features.signature(relation, types[head], types[tail]), *typed_roles])
            triggers = [
                _Trigger(features.same_pair(*sorted((relation, other))), bit, 0)
                for other, bit in pairs[head, tail].items()
            ]
            pairs[head, tail][relation] = 1 << index
            for entity, role in ends:
                same = roles[entity].get(role, 0)
                triggers += [
                    _Trigger(features.roles(role, other), bits, same) for other, bits in roles[entity].items()
                ]
                roles[entity][role] = same | 1 << index
            self._triggers.append(triggers)

    def count_features(self, graph: int) -> np.ndarray:
        counted = [feature for index in self.members(graph) for feature in self._added(graph, index)]
        return np.bincount(np.array(counted, dtype=np.int64), minlength=len(self._features))

    def members(self, graph: int) -> Iterator[int]:
        return (index for index in range(len(self.edges)) if graph >> index & 1)

    def local_best(self) -> int:
        return sum(1 << index for index, edge in enumerate(self.edges) if edge.logit > 0)

    def search(self, weights: Sequence[float]) -> int:
        """The graph with the highest sum of local logits and weighted features that the beam finds."""
        beam = [(0.0, 0)]
        for index, edge in enumerate(self.edges):
            grown = [
                (
                    score + edge.logit + sum(map(weights.__getitem__, self._added(graph, index))),
                    graph | 1 << index,
                )
                for score, graph in beam
            ]
            beam = nlargest(BEAM_WIDTH, beam + grown, key=itemgetter(0))
        return beam[0][1]

    def _added(self, graph: int, index: int) -> list[int]:
        """The features that edge `index` adds to the graph's earlier edges."""
        return self._always[index] + [
            feature
            for feature, needs, unless in self._triggers[index]
            # For one role twice, the edge counts when it is exactly the second.
            if ((graph & needs).bit_count() == 1 if needs == unless else graph & needs and not graph & unless)
        ]


def candidate_graphs(
    pairs: np.ndarray, logits: np.ndarray, types: Sequence[int], features: GlobalFeatures
) -> Iterator[Candidates]:
    """An article's plausible edges, the surest first. `pairs` is sorted by head."""
    rows, relations = np.nonzero(logits > _LEAST_LOGIT)
    columns = (*pairs[rows].T, relations, logits[rows, relations], rows)
    edges = [Edge(*values) for values in zip(*(column.tolist() for column in columns), strict=True)]
    for start in range(0, len(edges), _EDGES_AT_ONCE):
        part = sorted(edges[start : start + _EDGES_AT_ONCE], key=lambda edge: -edge.logit)
        yield Candidates(part, types, features)
