"""Every figure that a gold file has labels for. docs/models.md defines them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

from pipeline.scoring.alignment import Alignment, align
from pipeline.scoring.measures import MicroAverage, discounted_gain
from schemas.gold import UNJUDGED, GoldArticle, GoldEntity
from schemas.ranked import CLEAR_TONE, Entity, RankedArticle, Relation

_SCORED_NAME_TYPES = ("person", "organization", "place")
_ACTOR_TYPES = ("person", "organization")
_DEPTH = 10


class Scorecard:
    """Takes articles one by one. What has no match is keyed by a string, which no gold key equals."""

    def __init__(self) -> None:
        self._n_articles = self._n_missing = 0
        self._means: dict[str, list[float]] = defaultdict(list)
        self._averages: dict[str, MicroAverage] = defaultdict(MicroAverage)
        self._tones: dict[int, MicroAverage] = defaultdict(MicroAverage)
        self._links = MicroAverage()
        self._identities: list[tuple[str, GoldEntity]] = []
        self._stories: list[tuple[str, str | None]] = []

    def add(self, gold: GoldArticle, result: RankedArticle | None, *, story: str | None = None) -> None:
        """An article with no result counts as one with no entities."""
        self._n_articles += 1
        self._n_missing += result is None
        entities = sorted(result.entities, key=lambda entity: entity.rank) if result else []
        alignment = align([entity.mentions for entity in entities], gold)
        matched = dict(zip(alignment.credited(), entities, strict=True))
        pairs = [(wanted, matched.get(number)) for number, wanted in enumerate(gold.entities)]
        if gold.labels & {"salience", "named_salience", "roles"}:
            self._add_salience(gold, entities, alignment)
        if "coreference" in gold.labels:
            self._add_coreference(gold, alignment)
        if gold.labels & {"names", "name_spans"}:
            self._add_names(gold, entities, alignment)
        if "names" in gold.labels:
            self._add_merges(gold, entities, alignment)
        if "tone" in gold.labels:
            self._add_tones(pairs)
        if "events" in gold.labels:
            self._add_events(pairs)
        if gold.labels & {"identity", "some_links"}:
            self._add_links(pairs)
        if "relations" in gold.labels:
            self._add_relations(gold, entities, result.relations if result else [], alignment)
        if "identity" in gold.labels:
            self._identities += [(found.id, wanted) for wanted, found in pairs if found and wanted.wikipedia]
        if "story" in gold.labels:
            self._stories.append((story or gold.id, gold.story))

    def figures(self) -> dict[str, float]:
        figures = {name: fmean(values) for name, values in self._means.items() if values}
        figures |= {name: average.f1 for name, average in self._averages.items()}
        if relations := self._averages.get("relations_f1"):
            figures["relations_precision"] = relations.precision
        if self._tones:
            figures["tone_f1"] = fmean(average.f1 for average in self._tones.values())
        if self._links.wanted:
            figures |= {"link_precision": self._links.precision, "link_recall": self._links.recall}
        counts = Counter(wanted.wikipedia for _, wanted in self._identities)
        recurring = [(found, wanted) for found, wanted in self._identities if counts[wanted.wikipedia] > 1]
        actors = [(found, wanted) for found, wanted in recurring if wanted.type in _ACTOR_TYPES]
        for name, items in (("identity_b3", recurring), ("actor_identity_b3", actors)):
            if items:
                figures[name] = _b_cubed([(found, wanted.wikipedia) for found, wanted in items])
        if self._stories:
            figures["story_b3"] = _b_cubed(self._stories)
        rounded = {name: round(value, 3) for name, value in figures.items()}
        return {"articles": self._n_articles, "missing": self._n_missing, **rounded}

    def _add_salience(self, gold: GoldArticle, entities: Sequence[Entity], alignment: Alignment) -> None:
        judged = [
            (entity, f"wrong {entity.rank}" if credit is None else credit)
            for entity, match, credit in zip(entities, alignment.entities, alignment.credited(), strict=True)
            if "salience" in gold.labels or match is not None or _is_named(entity)
        ]
        keys = [key for _, key in judged]
        gains = [gold.entities[key].salience if isinstance(key, int) else 0 for key in keys]
        if best := discounted_gain(sorted((e.salience for e in gold.entities), reverse=True), depth=_DEPTH):
            self._means["ndcg@10"].append(discounted_gain(gains, depth=_DEPTH) / best)
        main = {number for number, entity in enumerate(gold.entities) if entity.main}
        if main:
            self._means["first_is_main"].append(bool(keys) and keys[0] in main)
        self._means["main_named"] += [_is_named(entity) for entity in entities if entity.main]
        for depth in (3, 5, 10):
            self._averages[f"f1@{depth}"].add_sets(set(keys[:depth]), main)
        self._averages["main_f1"].add_sets({key for entity, key in judged if entity.main}, main)

    def _add_coreference(self, gold: GoldArticle, alignment: Alignment) -> None:
        found: dict[Hashable, int] = {}
        for entity, matches in enumerate(alignment.mentions):
            if len(matches) > 1:
                for match in matches:
                    found[f"wrong {len(found)}" if match is None or match in found else match] = entity
        wanted: dict[Hashable, int] = {
            (number, mention): number
            for number, entity in enumerate(gold.entities)
            if len(entity.mentions) > 1
            for mention in range(len(entity.mentions))
        }
        self._averages["coreference_b3"].add_clusters(found, wanted)

    def _add_names(self, gold: GoldArticle, entities: Sequence[Entity], alignment: Alignment) -> None:
        found = {
            (match, entity.type) if match else f"wrong {entity.rank} {number}"
            for entity, matches in zip(entities, alignment.mentions, strict=True)
            for number, (mention, match) in enumerate(zip(entity.mentions, matches, strict=True))
            if mention.kind == "name"
            and entity.type in _SCORED_NAME_TYPES
            and not (match and gold.entities[match[0]].type == UNJUDGED)
        }
        wanted = {
            ((number, mention), entity.type)
            for number, entity in enumerate(gold.entities)
            if entity.type in _SCORED_NAME_TYPES
            for mention, each in enumerate(entity.mentions)
            if each.kind == "name"
        }
        self._averages["names_f1"].add_sets(found, wanted)

    def _add_merges(self, gold: GoldArticle, entities: Sequence[Entity], alignment: Alignment) -> None:
        """An entity is swallowed if its names were found, but only within entities that are mostly others."""
        held = [
            Counter(
                match[0]
                for mention, match in zip(entity.mentions, matches, strict=True)
                if match and mention.kind == "name" and gold.entities[match[0]].type in _SCORED_NAME_TYPES
            )
            for entity, matches in zip(entities, alignment.mentions, strict=True)
        ]
        kept = {number for names in held for number, _ in names.most_common(1)}
        self._means["false_merges"] += [number not in kept for number in set().union(*held)]

    def _add_tones(self, pairs: Iterable[tuple[GoldEntity, Entity | None]]) -> None:
        """An entity that wasn't found is neutral."""
        for wanted, found in pairs:
            if wanted.tone is not None:
                tone = (found and found.tone) or 0
                given = (tone >= CLEAR_TONE) - (tone <= -CLEAR_TONE)
                for value in (-1, 0, 1):
                    self._tones[value].add_sets({given} & {value}, {wanted.tone} & {value})
                if wanted.tone:
                    self._means["tone_reversed"].append(given == -wanted.tone)

    def _add_events(self, pairs: Iterable[tuple[GoldEntity, Entity | None]]) -> None:
        for wanted, found in pairs:
            if wanted.events is not None:
                self._averages["events_f1"].add_sets(set(found.events if found else ()), set(wanted.events))

    def _add_links(self, pairs: Iterable[tuple[GoldEntity, Entity | None]]) -> None:
        for wanted, found in pairs:
            if wanted.wikipedia and wanted.type in (None, *_SCORED_NAME_TYPES):
                given = found.links.get("wikipedia") if found else None
                self._links.add_sets(
                    {_plain_title(given)} if given else set(), {_plain_title(wanted.wikipedia)}
                )

    def _add_relations(
        self,
        gold: GoldArticle,
        entities: Sequence[Entity],
        relations: Iterable[Relation],
        alignment: Alignment,
    ) -> None:
        keys = {
            entity.rank: f"wrong {entity.rank}" if match is None else match
            for entity, match in zip(entities, alignment.entities, strict=True)
        }
        self._averages["relations_f1"].add_sets(
            {_fact(keys[each.head], keys[each.tail], each.type) for each in relations},
            {_fact(each.head, each.tail, each.type) for each in gold.relations},
        )


def _is_named(entity: Entity) -> bool:
    return any(mention.kind == "name" for mention in entity.mentions)


def _plain_title(title: str) -> str:
    return title.replace("_", " ").casefold()


def _fact(head: Hashable, tail: Hashable, relation: str) -> Hashable:
    return relation, frozenset((head, tail)) if relation == "relative_of" else (head, tail)


def _b_cubed(pairs: Sequence[tuple[str, str | None]]) -> float:
    """Each pair is an item's found cluster and its wanted one."""
    average = MicroAverage()
    average.add_clusters(*({item: pair[side] for item, pair in enumerate(pairs)} for side in (0, 1)))
    return average.f1
