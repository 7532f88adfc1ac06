"""From what a model found to identities: by the article's own words, by the linker, then by the aliases."""

from collections import Counter
from collections.abc import Sequence

from pipeline.analysis import FoundEntity
from pipeline.identity.aliases import Alias
from pipeline.identity.candidates import NATIONAL_KINDS, place_name
from pipeline.identity.context import Context
from pipeline.identity.entries import Entry, Identity, code_key, root_key
from pipeline.identity.knowledge import Knowledge
from pipeline.identity.linker import link
from pipeline.identity.names import choose_description, choose_name, described, texts_of, unlinked
from pipeline.identity.places import pin
from pipeline.identity.short_forms import Named, ShortForms
from pipeline.identity.spelling import abbreviates, key_of
from pipeline.identity.splitting import find_strangers, split
from schemas.article import Article

_MOST_SPLITS = 3
_MENTIONS_PINNED = 5


class Identifier:
    """The identities of one article's entities. Those that share an id are to be merged.

    `entities` are the model's, and after them the parts that were split off, so that indices hold.
    """

    def __init__(self, article: Article, entities: Sequence[FoundEntity], knowledge: Knowledge) -> None:
        self.entities = list(entities)
        self.named: dict[int, Named] = {}
        self.context = Context(article)
        self._article = article
        self._knowledge = knowledge
        self._given: dict[Alias, Identity | None] = {}
        for index in range(len(entities)):
            self._read(index, _MOST_SPLITS)
        self._short_forms = ShortForms(list(self.named.values()), self.context, knowledge)
        self._short_forms.give_tickers(article)

    def identity(self, index: int) -> Identity | None:
        """`None` for what is to be left out. Ask for the most salient first: it types an untyped alias."""
        if (named := self.named.get(index)) is None:
            return self._describe(self.entities[index])
        for _ in range(2):
            named = self.in_full(named) or named
        identity = named.identity = named.identity or self._identify(named)
        return self._apply_alias(named, identity) if identity and self._knowledge.aliases else identity

    def in_full(self, named: Named) -> Named | None:
        return self._short_forms.in_full(named)

    def _read(self, index: int, splits: int) -> None:
        entity = self.entities[index]
        if not (texts := texts_of(entity.mentions, "name")):
            return
        name = choose_name(texts, entity.type)
        if (
            splits
            and len(texts) > 1
            and (strangers := find_strangers(entity, name, texts, self.context, self._knowledge))
        ):
            self.entities[index], part = split(entity, index, strangers)
            self.entities.append(part)
            for each in (index, len(self.entities) - 1):
                self._read(each, splits - 1)
        elif name:
            self.named[index] = Named(entity, name, self._knowledge.shortlist(name, entity.type))

    def _describe(self, entity: FoundEntity) -> Identity | None:
        description = choose_description(texts_of(entity.mentions, "nominal"))
        # Models take "the Russians" and "the city of Lyon" for descriptions.
        core = place_name(description) if entity.type == "place" else description
        if core[:1].isupper():
            named = Named(entity, core, self._knowledge.shortlist(core, entity.type))
            is_people = any(each.how == "people" for each in named.shortlist.candidates)
            if (is_people or not description.startswith(core)) and (identity := self._identify(named)):
                return self._apply_alias(named, identity)
        identity = described(description, entity.type)
        for alias in self._knowledge.aliases.described(description) if identity else ():
            return self._given.setdefault(alias, self._knowledge.identity_of(alias, entity.type))
        return identity

    def _identify(self, named: Named) -> Identity | None:
        if named.ticker:
            return self._identify_listed(named)
        entity, shortlist = named.entity, named.shortlist
        if not shortlist.candidates and ", " not in named.name:
            return unlinked(named.name, entity.type)
        if entity.type == "place" and (place := self._pinned(named)):
            return place
        if entry := link(shortlist, entity.mentions, self.context):
            return Identity.of(entry)
        identity = unlinked(named.name, entity.type)
        return identity and self._apart_from_namesake(identity, named)

    def _pinned(self, named: Named) -> Identity | None:
        shortlist = (
            self._knowledge.shortlist(place_name(named.name), "place")
            if ", " in named.name
            else named.shortlist
        )
        if not shortlist.candidates or (shortlist.settled and shortlist.settled.kind != "city"):
            return None
        mentions = [mention for mention in named.entity.mentions if mention.kind == "name"][:_MENTIONS_PINNED]
        return next(
            filter(None, (pin(each, shortlist, self.context, self._knowledge) for each in mentions)), None
        )

    def _apart_from_namesake(self, identity: Identity, named: Named) -> Identity:
        """Many countries have a Senate or a Democratic Party. One that isn't known is told by its country."""
        if identity.type != "organization" or not any(
            each.reliance == "national" and each.entry.kind in NATIONAL_KINDS
            for each in named.shortlist.candidates
        ):
            return identity
        votes = self.context.votes(without=named.shortlist.key)
        leaders = Counter({area: count for area, count in votes.items() if len(area) == 2}).most_common(2)
        if not leaders or leaders[0][1] < 2 * (leaders[1][1] if len(leaders) > 1 else 1):
            return identity
        country = self._knowledge.country(leaders[0][0])
        if not country or any(each.entry.country == country.country for each in named.shortlist.candidates):
            return identity
        return Identity(
            f"{identity.id}-{key_of(country.name)}", f"{identity.name} ({country.name})", identity.type
        )

    def _identify_listed(self, named: Named) -> Identity | None:
        """A ticker makes a firm of any name. Tickers change hands, so the names must fit too."""
        ticker = code_key(named.ticker)[1:]
        shortlist = self._knowledge.shortlist(named.name, "organization")
        by_name = [each.entry for each in shortlist.candidates]
        by_ticker = [entry for entry, _ in self._knowledge.find(root_key(ticker))]
        for entry in (*by_name, *by_ticker):
            is_listed_so = root_key(ticker) in map(root_key, entry.tickers)
            if is_listed_so and (entry in by_name or _resembles(named.name, entry)):
                return Identity.of(entry)
        firm = link(shortlist, named.entity.mentions, self.context)
        is_firm = firm and firm.kind in ("company", "brand", "exchange", "outlet", "team", "organization")
        identity = Identity.of(firm) if firm and is_firm else unlinked(named.name, "organization")
        return identity and identity._replace(ticker=ticker)

    def _apply_alias(self, named: Named, identity: Identity) -> Identity | None:
        aliases, entity = self._knowledge.aliases, named.entity
        # The NET of "NET INCOME RISES" is no ticker.
        is_shouted = self._article.title.isupper() and all(m.field == "title" for m in entity.mentions)
        found = aliases.named(named.name, entity.type, is_written=not is_shouted)
        if not found and named.ticker:
            found = aliases.named(named.ticker.partition(".")[0], "organization")
        alias = found[0] if found else identity.entry and self._knowledge.alias_of(identity.entry)
        if not alias:
            return identity
        given = self._given.setdefault(alias, self._knowledge.identity_of(alias, identity.type))
        return (
            given._replace(ticker=identity.ticker)
            if given and identity.ticker and not given.ticker
            else given
        )


def _resembles(name: str, entry: Entry) -> bool:
    key = key_of(name)
    return any(
        other.partition("-")[0] == key.partition("-")[0] or abbreviates(key, other) or abbreviates(other, key)
        for other in map(key_of, (entry.name, *entry.aliases))
    )
