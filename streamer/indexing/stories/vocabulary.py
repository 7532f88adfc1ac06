"""Words as stories compare them: their stems, and how rare they are in English."""

import math
import re
import unicodedata

from wordfreq import get_frequency_dict

from streamer.stores.words import split_as_written

# On the Zipf scale, log10 of occurrences in a billion words: "after" is 6.1, "merger" 4.0, "dockers" 2.7.
_COMMONEST, _RAREST, _DIGIT, _NUMBER = 6.2, 3.2, 5.5, 3.8
_LEAST_TELLING = 0.4
_ENDING = re.compile(r"(?<=.{4})(?:ing|ed|es|s|e)$")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_POSSESSIVE = re.compile(r"'[sS]\b")
# A magnitude of 6.1, a toll of 1,200 and the U.S. are one word each.
_MARK_IN_WORD = re.compile(r"[.,](?:(?<=\d.)(?=\d)|(?<=\b[a-zA-Z]\.)(?=[a-zA-Z]\b))")
_AMOUNT = re.compile(r"(\d+)(?:m|mn|mln|bn|bln|k|p|c|km|pc)?")
# "One" and "two" are seldom figures.
_UNITS = "three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_FIGURES = {word: str(number) for number, word in enumerate(f"{_UNITS} eighteen nineteen".split(), 3)}
_FIGURES |= {word: f"{number}0" for number, word in enumerate(_TENS.split(), 2)}


def read_words(text: str) -> list[str]:
    """As a search splits them, but in their letter case."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
    return split_as_written(_MARK_IN_WORD.sub("", _POSSESSIVE.sub("", text)))


def as_figure(word: str) -> str | None:
    """Its digits if it is a number, so that "420m" is the 420 of "420 million", and "eleven" is 11."""
    if not word[0].isdigit():
        return _FIGURES.get(word)
    return amount[1] if (amount := _AMOUNT.fullmatch(word)) else word


def stem(word: str) -> str:
    return _ENDING.sub("", word)


def rarity(word: str) -> float:
    """From 0 to 3. It is that in English at large, not in the stream, so that it holds from the first
    article on and a big story doesn't wear out its own key words."""
    if word[0].isdigit():
        zipf = _NUMBER if len(word) > 1 else _DIGIT
    else:
        zipf = 9 + math.log10(get_frequency_dict("en", "small").get(word, 1e-9))
    return max(0, _COMMONEST - max(zipf, _RAREST))


def telling_words(text: str) -> set[str]:
    """The stems of those that carry its facts."""
    return {stem(word) for word in read_words(text.casefold()) if rarity(word) >= _LEAST_TELLING}
