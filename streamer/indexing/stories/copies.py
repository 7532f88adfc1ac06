"""Copies, and the facts that an update adds to the text that it repeats."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from pipeline.text.boilerplate import find_boilerplate
from schemas.ranked import Passage, RankedArticle
from schemas.sentences import Span
from streamer.indexing.stories.layout import terms_of
from streamer.indexing.stories.likeness import Neighbours
from streamer.indexing.stories.vocabulary import telling_words

# A copy may be cut to half its length, and have one word in ten changed.
_CONTAINMENT = 0.6
LEAST_JACCARD = 0.3
_WORD_COSINE = 0.6
_MOST_ORIGINALS = 3

_UPDATE = re.compile(r"\W*(?:UPDATED?|WRAPUP)\b", re.IGNORECASE)
_CHARACTERS_READ = 20_000
_FEWEST_NEW_WORDS = 4
_LEADING_SENTENCES = 3


def likely_originals(neighbours: Neighbours) -> list[np.void]:
    """Those of the others whose text the article repeats, the closest first."""
    article, others, found = neighbours.article, neighbours.others, []
    for number in (neighbours.word_cosines >= _WORD_COSINE).nonzero()[0]:
        other = others[number]
        jaccard = np.count_nonzero(other["minhashes"] == article["minhashes"]) / len(other["minhashes"])
        sizes = int(article["n_shingles"]), int(other["n_shingles"])
        is_contained = jaccard / (1 + jaccard) * sum(sizes) >= _CONTAINMENT * min(sizes)
        if jaccard >= LEAST_JACCARD and is_contained and _same_subject(article, other):
            found.append((-jaccard, int(other["arrival"]), number))
    return [others[number] for *_, number in sorted(found)[:_MOST_ORIGINALS]]


def _same_subject(first: np.void, second: np.void) -> bool:
    """Reports written from one template share their wording, but not their leading entities."""
    ours, theirs = (terms_of(each["entities"][each["entities"] > 0]).tolist() for each in (first, second))
    # A sketch of release 0.1.0 has an unknown entity's term only among its words.
    return (
        not (ours and theirs) or theirs[0] in ours or ours[0] in theirs + terms_of(second["words"]).tolist()
    )


def added_fact(article: RankedArticle, earlier: Sequence[RankedArticle]) -> Passage | None:
    """The first sentence that says something of a main entity which none of the earlier texts does."""
    text = article.text[:_CHARACTERS_READ]
    if any(text in each.text for each in earlier):
        return None
    sentences = article.sentences_before(_CHARACTERS_READ)
    added = list(_new_sentences(text, sentences, "\n".join(each.text for each in earlier)))
    is_marked = bool(_UPDATE.match(article.title)) and all(each.title != article.title for each in earlier)
    # A teaser or a trimmed copy may have come first, and the rest of the text is then no news.
    is_completed = 3 * sum(end - start for start, end in added) > len(text)
    mentions = [m.start for e in article.entities if e.main for m in e.mentions if m.field == "text"]
    for start, end in added:
        is_on_top = (start, end) in sentences[:_LEADING_SENTENCES] and added[-1] != sentences[-1]
        if is_marked or (any(start <= at < end for at in mentions) and (is_on_top or not is_completed)):
            return Passage(field="text", start=start, end=end)
    return None


def _new_sentences(text: str, sentences: list[Span], earlier: str) -> Iterator[Span]:
    changed = [
        (start, end) for start, end in sentences if text[start:end] not in earlier[: 4 * _CHARACTERS_READ]
    ]
    known = telling_words(earlier[: 4 * _CHARACTERS_READ]) if changed else set()
    for start, end in changed:
        words = telling_words(sentence := text[start:end])
        is_new = len(words - known) >= max(_FEWEST_NEW_WORDS, 0.4 * len(words))
        if is_new and 2 * sum(last - first for first, last in find_boilerplate(sentence)) < len(sentence):
            yield start, end
