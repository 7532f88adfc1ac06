"""SciREX (Jain et al. 2020) as labelled articles: a paper becomes passages, each under the paper's title."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import Any, Self

from pydantic import BaseModel, model_validator
from scipy.cluster.hierarchy import DisjointSet

from pipeline.text.windows import cut_windows
from schemas.gold import GoldArticle, GoldEntity, GoldMention, GoldRelation
from schemas.ranked import FieldName
from schemas.sentences import Span

ROLES = ("Method", "Task", "Material", "Metric")

# A training step takes whole articles. With whole papers, an epoch would have a seventh of the steps.
_PASSAGE_WORDS = 800
_LONGEST_TITLE = 40

# A head's entity, a tail's entity, and their relation.
Fact = tuple[str, str, str]


class Paper(BaseModel):
    """A line of SciREX. Spans count words, and end before their second number."""

    doc_id: str
    words: list[str]
    sentences: list[Span]
    sections: list[Span]
    ner: list[tuple[int, int, str]]
    coref: dict[str, list[Span]]
    n_ary_relations: list[dict[str, Any]]
    method_subrelations: dict[str, list[tuple[Span, str]]] = {}

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        if not self.sentences:
            raise ValueError("it has no sentences")
        for start, end in (*self.types, *self.sentences):
            if not 0 <= start < end <= len(self.words):
                raise ValueError(f"the span {start}..{end} is not within its {len(self.words)} words")
        return self

    @cached_property
    def types(self) -> dict[Span, str]:
        return {(start, end): role.lower() for start, end, role in self.ner}

    @cached_property
    def clusters(self) -> dict[Span, str]:
        """The entity of each mention that has one. Entities that share a mention are taken as one."""
        names = DisjointSet(self.coref)
        firsts: dict[Span, str] = {}
        for name, spans in self.coref.items():
            for span in spans:
                names.merge(firsts.setdefault(span, name), name)
        return {span: names[name] for span, name in firsts.items()}

    @cached_property
    def facts(self) -> set[Fact]:
        """The six pairs within each result, but for entities that the text never mentions."""
        return {
            (head, tail, f"{one}_{other}".lower())
            for result in self.n_ary_relations
            for one, other in combinations(ROLES, 2)
            for head, tail in product(self._mentioned(result.get(one)), self._mentioned(result.get(other)))
            if head != tail
        }

    def _mentioned(self, name: Any) -> set[str]:
        """A method that is never mentioned whole, such as "DLDL+VGG-Face", stands for its parts."""
        parts = [part for _, part in self.method_subrelations.get(name, [])]
        names = [name] if self.coref.get(name) else parts
        return {self.clusters[spans[0]] for each in names if (spans := self.coref.get(each))}


@dataclass(frozen=True)
class Excerpt:
    """`words` holds, for each field, the paper's number of each word and where that word lies."""

    article: GoldArticle
    words: dict[FieldName, dict[int, Span]]


def cut_passages(paper: Paper) -> Iterator[Excerpt]:
    title_end = min(paper.sentences[0][1], _LONGEST_TITLE)
    section_starts = {start for start, _ in paper.sections}
    starts = sorted(start - title_end for start, _ in paper.sentences)
    title, title_words = _join(paper, range(title_end), set())
    entities = _entities(paper)
    windows = cut_windows(
        len(paper.words) - title_end, breaks=[starts[bisect_left(starts, 0) :]], width=_PASSAGE_WORDS
    )
    for number, (start, end) in enumerate(windows or [(0, 0)], 1):
        text, text_words = _join(paper, range(title_end + start, title_end + end), section_starts)
        words: dict[FieldName, dict[int, Span]] = {"title": title_words, "text": text_words}
        mentions = defaultdict(list)
        for ((first, after), entity), (field, places) in product(entities.items(), words.items()):
            if first in places and after - 1 in places:
                mention = GoldMention(field=field, start=places[first][0], end=places[after - 1][1])
                mentions[entity].append(mention)
        types = {entity: paper.types[span] for span, entity in entities.items()}
        numbers = {entity: index for index, entity in enumerate(mentions)}
        article = GoldArticle(
            id=f"{paper.doc_id}-{number}",
            title=title,
            text=text,
            labels=frozenset({"names", "relations"}),
            entities=[GoldEntity(type=types[entity], mentions=each) for entity, each in mentions.items()],
            relations=[
                GoldRelation(head=numbers[head], tail=numbers[tail], type=relation)
                for head, tail, relation in sorted(paper.facts)
                if head in numbers and tail in numbers and relation == f"{types[head]}_{types[tail]}"
            ],
        )
        yield Excerpt(article, words)


def _entities(paper: Paper) -> dict[Span, str]:
    """SciREX clusters only the entities of a paper's results. Any other is the mentions of one wording."""
    wordings = {
        (start, end): f"{kind} {' '.join(paper.words[start:end]).casefold()}"
        for (start, end), kind in sorted(paper.types.items())
    }
    known = {wordings[span]: entity for span, entity in paper.clusters.items() if span in wordings}
    return {span: paper.clusters.get(span, known.get(wording, wording)) for span, wording in wordings.items()}


def _join(paper: Paper, numbers: range, section_starts: set[int]) -> tuple[str, dict[int, Span]]:
    parts: list[str] = []
    places, length = {}, 0
    for number in numbers:
        gap = "" if not parts else "\n\n" if number in section_starts else " "
        parts.append(gap + paper.words[number])
        places[number] = length + len(gap), length + len(parts[-1])
        length += len(parts[-1])
    return "".join(parts), places
