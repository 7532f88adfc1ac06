"""What a search's text says: alternatives between `OR`, quoted phrases, and `-words` to leave out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from pipeline.identity import Resolution
from streamer.stores.words import inflections, search_words, spellings, split_words

_TERM = re.compile(r'(-?)(?:["“”]([^"“”]*)["“”]|([^\s]+))')


@dataclass(frozen=True)
class Term:
    """A word, or what stands in quotes."""

    text: str
    is_quoted: bool = False
    is_name: bool = False  # Boeing is no tense of "boe".

    @cached_property
    def words(self) -> list[str]:
        return search_words(self.text)

    @property
    def is_phrase(self) -> bool:
        return self.is_quoted and len(self.words) > 1

    @cached_property
    def forms(self) -> list[list[str]]:
        """For each word, those of which an article must have one."""
        is_exact = self.is_quoted or self.is_name
        return [[word] if is_exact else inflections(word) for word in self.words]


@dataclass(frozen=True)
class Alternative:
    """An entity's name or id, or terms that an article must all have."""

    text: str
    terms: tuple[Term, ...]
    meant: Resolution | None = None

    @property
    def names(self) -> list[str]:
        """Words to look for, in a row, in entities' names. Barclays is known, so it isn't Barclays Center."""
        if self.meant and self.meant.is_known:
            return []
        return spellings(
            " ".join(split_words(self.meant.name if self.meant else "") or split_words(self.text))
        )


@dataclass(frozen=True)
class Query:
    alternatives: tuple[Alternative, ...] = ()
    excluded: tuple[Term, ...] = ()

    @property
    def terms(self) -> list[Term]:
        return [term for alternative in self.alternatives for term in alternative.terms]

    @property
    def entity_ids(self) -> list[str]:
        """So that "U.S." also finds an article that only says "America"."""
        return sorted({id for a in self.alternatives for id in (a.text, *(a.meant.ids if a.meant else ()))})

    @property
    def names(self) -> list[str]:
        return [name for alternative in self.alternatives for name in alternative.names]

    @property
    def forms(self) -> set[str]:
        """Every word that counts as a match."""
        return {form for term in self.terms for forms in term.forms for form in forms}

    def resolved(self, resolve: Callable[[str], Resolution]) -> "Query":
        alternatives = []
        for alternative in self.alternatives:
            meant = resolve(alternative.text)
            terms = tuple(replace(term, is_name=meant.is_known) for term in alternative.terms)
            alternatives.append(replace(alternative, terms=terms, meant=meant))
        return replace(self, alternatives=tuple(alternatives))


def parse(text: str) -> Query:
    """Any text is a query. An `OR` that parts nothing is a word, as in "Portland OR"."""
    groups: list[list[tuple[str, Term]]] = [[]]
    excluded = []
    found = [(match, Term(match[3] or match[2], is_quoted=not match[3])) for match in _TERM.finditer(text)]
    for number, (match, term) in enumerate(found, 1):
        if match[0] == "OR" and groups[-1] and number < len(found):
            groups.append([])
        elif match[1] and term.words:
            excluded.append(term)
        else:
            groups[-1].append((match[0], term))
    alternatives = (
        Alternative(
            group[0][1].text if len(group) == 1 else " ".join(typed for typed, _ in group),
            tuple(term for _, term in group if term.words),
        )
        for group in groups
        if group
    )
    return Query(tuple(each for each in alternatives if each.terms), tuple(excluded))
