"""Finds the name that an article gives in full for an abbreviation, a surname or a ticker."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pipeline.analysis import FoundEntity
from pipeline.identity.candidates import SURE_TYPES
from pipeline.identity.context import Context
from pipeline.identity.entries import Identity
from pipeline.identity.knowledge import Knowledge
from pipeline.identity.linker import Shortlist
from pipeline.identity.spelling import abbreviates, initials_of, is_abbreviation, key_of, without_title
from pipeline.identity.splitting import means_another
from pipeline.text.tickers import find_tickers
from schemas.article import Article

# What may stand between a name and the bracket with its ticker, or its abbreviation.
_BEFORE_TICKER = re.compile(
    r"""(?:['’]s?|[.,®™]"""
    r"""|\b(?:inc|corp|corporation|co|company|ltd|limited|plc|llc|lp|ag|sa|se|nv|holdings|group)\b"""
    r"""|\((?:the )?["“][^()]{1,80}\)|\s){0,12}$""",
    re.IGNORECASE,
)
_LONGEST_GAP = 120
_OPENINGS = (" (", ' ("', " (“", ", or ", "'s (", "’s (")
_HOUSEHOLD_FAME = 4


@dataclass(slots=True, eq=False)
class Named:
    """A named entity on its way to an identity."""

    entity: FoundEntity
    name: str
    shortlist: Shortlist
    ticker: str = ""
    identity: Identity | None = None


class ShortForms:
    def __init__(self, named: Sequence[Named], context: Context, knowledge: Knowledge) -> None:
        self._named = named
        self._context = context
        self._knowledge = knowledge

    def give_tickers(self, article: Article) -> None:
        """Of several in one bracket, the first is the firm's home listing."""
        for field, text in (("title", article.title), ("text", article.text)):
            for ticker in find_tickers(text) if "(" in text or "[" in text or "<" in text else ():
                gap = _BEFORE_TICKER.search(text, max(0, ticker.start - _LONGEST_GAP), ticker.start)
                ends = range(ticker.start, (gap.start() if gap else ticker.start) - 1, -1)
                firm = next(filter(None, (self._by_end.get((field, end)) for end in ends)), None)
                if firm and not firm.ticker:
                    is_code = text.find(f"{ticker.symbol}.{ticker.exchange}", ticker.start, ticker.end) >= 0
                    firm.ticker = f"{ticker.symbol}.{ticker.exchange}".upper() if is_code else ticker.symbol

    def in_full(self, short: Named) -> Named | None:
        """The entity of which this one is a short form."""
        if short.ticker:
            return None
        if is_abbreviation(short.name) and (spelled := self._spelled_out(short)):
            return spelled
        type = short.entity.type
        key = key_of(without_title(short.name) if type == "person" else short.name)
        if (person := self._people.get(key)) and self._is_surname(short, person):
            return person
        return self._surely_typed.get(key) if type not in SURE_TYPES else None

    def _spelled_out(self, short: Named) -> Named | None:
        key, known = key_of(short.name), short.shortlist.candidates
        if known and known[0].entry.kind == "country" and len(key) == 2:
            return None
        for mention in short.entity.mentions[:3]:
            text = self._context.field(mention)
            for opening in _OPENINGS:
                if text.endswith(opening, 0, mention.start) and (
                    long := self._defined(key, mention.field, mention.start - len(opening))
                ):
                    return long
        if (start := self._context.text.find(f" ({short.name})")) >= 0 and (
            long := self._defined(key, *self._context.place_of(start))
        ):
            return long
        for other in self._named:
            if other.ticker.partition(".")[0] == short.name and not known:
                return other
        # Two letters, or letters that everybody knows, fit some other name too easily.
        if len(key) < 3 or (known and known[0].entry.fame >= _HOUSEHOLD_FAME):
            return None
        long = _only(
            other
            for other in self._named
            if other.name[0] == short.name[0]
            and other.entity.type != "person"
            and key in initials_of(other.name)
        )
        return long if long and (not known or long.entity.type == "organization") else None

    def _defined(self, key: str, field: str, end: int) -> Named | None:
        """From "Green Valleys Dairy Council (GVDC)"."""
        long = self._by_end.get((field, end))
        return (
            long if long and not is_abbreviation(long.name) and abbreviates(key, key_of(long.name)) else None
        )

    def _is_surname(self, short: Named, person: Named) -> bool:
        """Models take a person's one name for a place or a firm. But a firm may bear its founder's name."""
        type = short.entity.type
        if type != "person":
            if any(each.entry.type == type and each.entry.fame >= 1.5 for each in short.shortlist.candidates):
                return False
            is_last = not person.name.startswith(short.name)
            bearers = person.shortlist.candidates
            if type == "organization" and is_last and not (bearers and bearers[0].entry.kind == "politician"):
                return False
        mentions = [mention for mention in short.entity.mentions if mention.kind == "name"]
        full = [m for m in person.entity.mentions if m.kind == "name" and " " in without_title(m.text)]
        return not (mentions and means_another(mentions, full, person.name, self._context, self._knowledge))

    @cached_property
    def _by_end(self) -> dict[tuple[str, int], Named]:
        return {
            (mention.field, mention.end): named
            for named in self._named
            for mention in named.entity.mentions
            if mention.kind == "name"
        }

    @cached_property
    def _people(self) -> dict[str, Named | None]:
        """Each person with a full name, by the first name and each way to end: "Leyen", "von der Leyen"."""
        found: dict[str, Named | None] = {}
        for person in self._named:
            if person.entity.type == "person" and " " in (name := without_title(person.name)):
                words = key_of(name).split("-")
                for key in (words[0], *("-".join(words[start:]) for start in range(1, len(words)))):
                    first = found.setdefault(key, person)
                    if first is not person and not (first and _are_one(first, person)):
                        found[key] = None
        return found

    @cached_property
    def _surely_typed(self) -> dict[str, Named | None]:
        """A model that gives one name a sure type and a vaguer one is likelier right about the first."""
        found: dict[str, Named | None] = {}
        for named in self._named:
            if named.entity.type in SURE_TYPES:
                first = found.setdefault(key := key_of(named.name), named)
                if first and first.entity.type != named.entity.type:
                    found[key] = None
        return found


def _are_one(one: Named, other: Named) -> bool:
    if one.shortlist.candidates and other.shortlist.candidates:
        return one.shortlist.candidates[0].entry.id == other.shortlist.candidates[0].entry.id
    return key_of(without_title(one.name)) == key_of(without_title(other.name))


def _only(found: Iterable[Named]) -> Named | None:
    by_key = {key_of(named.name): named for named in found}
    return next(iter(by_key.values())) if len(by_key) == 1 else None
