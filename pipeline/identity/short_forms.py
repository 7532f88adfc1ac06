"""Finds the name that an article gives in full for an abbreviation, a surname or a ticker."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pipeline.analysis import FoundEntity
from pipeline.identity.candidates import SURE_TYPES
from pipeline.identity.context import Context
from pipeline.identity.entries import Identity
from pipeline.identity.names import Name, ReadName
from pipeline.identity.spelling import abbreviates, initials_of, without_title
from pipeline.identity.splitting import of_someone_famous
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
_KNOWN_FAME = 1.5
_OPENINGS = (" (", ' ("', " (“", ", or ", "'s (", "’s (")


@dataclass(slots=True, eq=False)
class Named:
    """A named entity on its way to an identity."""

    entity: FoundEntity
    name: Name
    ticker: str = ""
    identity: Identity | None = None


class ShortForms:
    def __init__(self, named: Sequence[Named], context: Context, read: ReadName) -> None:
        self._named = named
        self._context = context
        self._read = read
        self._by_ticker: dict[str, Named] = {}
        # Each person with a full name, by each of its `parts`. Two people may share one.
        self._people: dict[str, Named | None] = {}
        for person in named:
            for key in person.name.parts:
                first = self._people.setdefault(key, person)
                if first is not person and not (first and _are_one(first.name, person.name)):
                    self._people[key] = None

    def give_tickers(self, article: Article) -> None:
        """Of several in one bracket, the first is the firm's home listing."""
        for field, text in (("title", article.title), ("text", article.text)):
            for ticker in find_tickers(text) if "(" in text or "[" in text or "<" in text else ():
                gap = _BEFORE_TICKER.search(text, max(0, ticker.start - _LONGEST_GAP), ticker.start)
                ends = range(ticker.start, (gap.start() if gap else ticker.start) - 1, -1)
                firm = next(filter(None, (self._by_end.get((field, end)) for end in ends)), None)
                if firm and not firm.ticker:
                    code = f"{ticker.symbol}.{ticker.exchange}"
                    self._by_ticker[ticker.symbol] = self._by_ticker[code] = firm
                    firm.ticker = code.upper() if code in text[ticker.start : ticker.end] else ticker.symbol

    def in_full(self, short: Named) -> Named | None:
        """The entity of which this one is a short form."""
        name = short.name
        if short.ticker:
            return None
        if name.is_abbreviation and (spelled := self._spelled_out(short)):
            return spelled
        if (person := self._people.get(name.key)) and self._is_surname(short, person):
            return person
        if short.entity.type == "organization" and not name.shortlist.candidates and "-" not in name.key:
            return self._by_first_word.get(name.key)
        return None if short.entity.type in SURE_TYPES else self._surely_typed.get(name.key)

    def _spelled_out(self, short: Named) -> Named | None:
        name, known = short.name, short.name.shortlist.candidates
        if known and len(name.key) == 2 and name.shortlist.has_household_name:
            return None
        if long := self._defined(short):
            return long
        if not known and (firm := self._by_ticker.get(name.text)):
            return firm
        # Two letters, or letters that everybody knows, fit some other name too easily.
        if len(name.key) < 3 or name.shortlist.has_household_name:
            return None
        long = self._by_initials.get(name.key)
        return long if long and (not known or long.entity.type == "organization") else None

    def _defined(self, short: Named) -> Named | None:
        """From "Green Valleys Dairy Council (GVDC)", even if the model saw no mention in the bracket."""
        ends: list[tuple[str, int]] = []
        for mention in short.entity.mentions[:3]:
            if (text := self._context.field(mention)).endswith(_OPENINGS, 0, mention.start):
                lengths = (len(each) for each in _OPENINGS if text.endswith(each, 0, mention.start))
                ends += [(mention.field, mention.start - length) for length in lengths]
        if (start := self._context.text.find(f" ({short.name.text})")) >= 0:
            ends.append(self._context.place_of(start))
        for long in filter(None, map(self._by_end.get, ends)) if ends else ():
            if not long.name.is_abbreviation and abbreviates(short.name.key, long.name.key):
                return long
        return None

    def _is_surname(self, short: Named, person: Named) -> bool:
        """Models take a person's one name for a place or a firm. But a firm may bear its founder's name."""
        type = short.entity.type
        if type != "person":
            if any(
                each.entry.type == type and each.entry.fame >= _KNOWN_FAME
                for each in short.name.shortlist.candidates
            ):
                return False
            is_politician = any(each.entry.kind == "politician" for each in person.name.shortlist.candidates)
            if type == "organization" and short.name.key != person.name.parts[0] and not is_politician:
                return False
        if not self._read(without_title(short.name.text), "person").shortlist.has_household_name:
            return True
        mentions = [mention for mention in short.entity.mentions if mention.kind == "name"]
        full = [m for m in person.entity.mentions if m.kind == "name" and " " in without_title(m.text)]
        return not of_someone_famous(mentions, full, person.name, self._context, self._read)

    @cached_property
    def _by_end(self) -> dict[tuple[str, int], Named]:
        return {
            (mention.field, mention.end): named
            for named in self._named
            for mention in named.entity.mentions
            if mention.kind == "name"
        }

    @cached_property
    def _by_initials(self) -> dict[str, Named | None]:
        long = (each for each in self._named if "-" in each.name.key and each.entity.type != "person")
        return _unambiguous((initials, each) for each in long for initials in initials_of(each.name.text))

    @cached_property
    def _by_first_word(self) -> dict[str, Named | None]:
        """The organizations with longer names: "Pennywort" is Pennywort Foods, if no other starts so."""
        long = (each for each in self._named if "-" in each.name.key and each.entity.type == "organization")
        return _unambiguous((each.name.key.partition("-")[0], each) for each in long)

    @cached_property
    def _surely_typed(self) -> dict[str, Named | None]:
        """A model that gives one name a sure type and a vaguer one is likelier right about the first."""
        return _unambiguous((each.name.key, each) for each in self._named if each.entity.type in SURE_TYPES)


def _unambiguous(pairs: Iterable[tuple[str, Named]]) -> dict[str, Named | None]:
    """`None` for a key that two different names or types share."""
    found: dict[str, Named | None] = {}
    for key, named in pairs:
        first = found.setdefault(key, named)
        if first and (first.name.key != named.name.key or first.entity.type != named.entity.type):
            found[key] = None
    return found


def _are_one(one: Name, other: Name) -> bool:
    if one.shortlist.candidates and other.shortlist.candidates:
        return one.shortlist.candidates[0].entry.id == other.shortlist.candidates[0].entry.id
    return one.key == other.key
