"""An article's entities, by string matching, and the confidence that each is main."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from pipeline.adaptation.chunks import Chunk, proper_chunks
from pipeline.parsing import Parser
from pipeline.text.document import Document
from schemas.sentences import split_sentences

# News names its subjects early, and nearly all of the cost is the parse.
_OPENING_CHARACTERS = 3000
_EXACT, _RELAXED = 1.0, 0.5
# The poster names the three parts of the confidence, and gives no weights.
_FREQUENCY_WEIGHT, _POSITION_WEIGHT, _MATCH_WEIGHT = 0.5, 0.4, 0.1

Words = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ChunkGroup:
    chunks: Sequence[Chunk]
    confidence: float

    def features(self) -> dict[str, float]:
        """How often it comes, how early, and the contexts of all its mentions.

        Saved weights are for these names and values, so a change to either is a change of format.
        """
        counts = Counter(feature for chunk in self.chunks for feature in chunk.features)
        scale = 1 / math.sqrt(len(self.chunks))
        return {
            "bias": 1,
            "mentions": math.log(len(self.chunks)),
            f"first={int(math.log2(1 + self.chunks[0].start / 100))}": 1,
            **{feature: scale * count for feature, count in counts.items()},
        }


def find_candidates(parser: Parser, texts: Sequence[str]) -> list[list[ChunkGroup]]:
    """It takes texts without their titles, so that no headline can reach the learner."""
    documents = [Document("", opening_of(text)) for text in texts]
    return list(map(weigh_entities, documents, parser.read(documents, proper_chunks)))


def opening_of(text: str) -> str:
    """The whole sentences within the limit."""
    if len(text) <= _OPENING_CHARACTERS:
        return text
    starts = [start for start, _ in split_sentences(text[:_OPENING_CHARACTERS])]
    return text[: starts[-1] if len(starts) > 1 else _OPENING_CHARACTERS]


def weigh_entities(document: Document, chunks: Sequence[Chunk]) -> list[ChunkGroup]:
    entities = match_strings(chunks)
    starts = [start for start, _ in document.sentences if not document.boilerplate[start]]
    most = max(map(len, entities), default=1)
    candidates = []
    for mentions in entities:
        first_sentence = max(1, bisect_right(starts, mentions[0].start))
        wordings = Counter(chunk.words for chunk in mentions)
        # A mention is as sure as its best match, and one that stands alone matches nothing.
        match = fmean(_EXACT if wordings[chunk.words] > 1 else _RELAXED for chunk in mentions)
        confidence = (
            _FREQUENCY_WEIGHT * len(mentions) / most
            + _POSITION_WEIGHT / first_sentence
            + _MATCH_WEIGHT * match * (len(mentions) > 1)
        )
        candidates.append(ChunkGroup(mentions, confidence))
    return candidates


def match_strings(chunks: Sequence[Chunk]) -> list[list[Chunk]]:
    """Groups equal wordings, and relaxed matches: an ending, or initials.

    "Okafor" and "Minister Ada Okafor" join "Ada Okafor", and "WHO" joins "World Health Organization".
    "Ben Okafor" doesn't, and a bare "Okafor" goes to whichever of the two came first.
    """
    entities: list[list[Chunk]] = []
    by_wording: dict[Words, int] = {}
    by_short_form: dict[Words, int] = {}
    # The entities that are known by one word so far, which the first longer name with that ending claims.
    unclaimed: dict[Words, int] = {}
    for chunk in chunks:
        words = chunk.words
        endings = [words[start:] for start in range(1, len(words))]
        initials = [("".join(word[:1] for word in words),)] if len(words) > 1 else []
        matches = (
            by_wording.get(words),
            by_short_form.get(words),
            *(by_wording.get(ending) for ending in endings[:-1]),
            *(unclaimed.get(form) for form in (*endings[-1:], *initials)),
        )
        entity = next((match for match in matches if match is not None), len(entities))
        if entity == len(entities):
            entities.append([])
            if len(words) == 1:
                unclaimed[words] = entity
        entities[entity].append(chunk)
        by_wording[words] = entity
        for form in (*endings, *initials):
            by_short_form.setdefault(form, entity)
            unclaimed.pop(form, None)
    return entities
