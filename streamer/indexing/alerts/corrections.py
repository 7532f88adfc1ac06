"""Whether a revision changes what an alert said."""

import re
from difflib import get_close_matches

from schemas.alert import Alert
from schemas.ranked import RankedArticle
from streamer.indexing.stories.vocabulary import telling_words
from streamer.stores.appearances import LONGEST_TITLE
from streamer.stores.words import split_words

_WIRE_TAG = re.compile(
    r"^(?:(?:UPDATE|WRAPUP|REFILE|RPT|BREAKING|EXCLUSIVE|CORRECTED) ?\d{0,2} ?[-:–] ?)+", re.I
)
_CONTRACTED_NOT = re.compile(r"n['’]t\b")
_DENIALS = frozenset(
    {"no", "not", "never", "cannot", "denies", "denied", "withdrawn", "retracted", "retraction", "false"}
)
# Too common to be telling, but a swap turns the news round.
_DIRECTIONS = frozenset({"up", "down", "more", "less", "over", "under", "before", "after", "for", "against"})
_MISSPELT = 0.8
_CHARACTERS_READ = 20_000


def corrected_sentence(alert: Alert, article: RankedArticle) -> str | None:
    """What the article now says in place of the alert's sentence, or `None` if the alert still holds.

    It holds if words were only added, respelled or moved.
    """
    text = article.text[:_CHARACTERS_READ]
    title = _WIRE_TAG.sub("", article.title[:LONGEST_TITLE])
    said = alert.sentence.strip("…")
    spans = article.sentences_before(_CHARACTERS_READ)
    sentences = [text[start:end] for start, end in spans] or [article.title]
    opening = " ".join([title, *sentences[:2]])
    words = set(split_words(said))
    nearest = max(sentences, key=lambda sentence: len(words.intersection(split_words(sentence))))
    is_there = said in " ".join(f"{article.title} {article.text}".split())
    if not is_there and _has_changed(said, nearest, context=f"{title} {text}"):
        is_rewritten = 2 * len(words.intersection(split_words(nearest))) >= len(words)
        return nearest if is_rewritten else sentences[0]
    if _has_changed(_WIRE_TAG.sub("", alert.title), title, context=opening):
        return sentences[0] if is_there and said not in sentences[0] else nearest
    return None


def _has_changed(old: str, new: str, *, context: str) -> bool:
    before, after = (set(split_words(_CONTRACTED_NOT.sub(" not", each))) for each in (old, new))
    if not before:
        return False
    if bool(before & _DENIALS) != bool(after & _DENIALS):
        return True
    if (before - after) & _DIRECTIONS and (after - before) & _DIRECTIONS:
        return True
    was, now = telling_words(old), telling_words(new)
    lost, gained = was - now, now - was
    if any(word[0].isdigit() for word in lost) and any(word[0].isdigit() for word in gained):
        return True
    gone = lost - telling_words(context)
    return any(not _is_respelled(word, gained) for word in gone)


def _is_respelled(word: str, others: set[str]) -> bool:
    """A million is no misspelt billion."""
    alike = [other for other in others if other[0] == word[0]]
    return word.isalpha() and bool(get_close_matches(word, alike, cutoff=_MISSPELT))
