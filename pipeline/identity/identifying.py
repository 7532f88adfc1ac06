"""From what a model found to identities: by the article's own words, by the linker, then by the aliases."""

from collections.abc import Sequence
from functools import cached_property

from pipeline.analysis import FoundEntity
from pipeline.identity.aliases import Alias
from pipeline.identity.context import Context
from pipeline.identity.entries import Identity, code_key, root_key
from pipeline.identity.knowledge import Knowledge
from pipeline.identity.linker import Shortlist, link
from pipeline.identity.matching import place_name
from pipeline.identity.names import Name, choose_description, choose_name, described, forms_of, unlinked
from pipeline.identity.places import pin
from pipeline.identity.short_forms import Named, ShortForms
from pipeline.identity.spelling import bare, key_of
from pipeline.identity.splitting import famous_relative, other_place, split
from schemas.article import Article
from schemas.ranked import Entity, Mention

_MOST_SPLITS = 8
_LONGEST_WRAPPED = 3
_MOST_FORMS = 20
_MENTIONS_PINNED = 5
_KINDS_BEFORE = {
    **dict.fromkeys(("government", "administration", "regime"), ("country", "politician")),
    **dict.fromkeys(("people", "citizens"), ("country",)),
}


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
        for index, entity in enumerate(entities):
            # Most entities have one mention.
            if len(mentions := entity.mentions) > 1:
                self._read(index, _MOST_SPLITS)
            elif mentions[0].kind == "name":
                self.named[index] = Named(entity, knowledge.name(bare(mentions[0].text), entity.type))
        self._has_aliases = bool(knowledge.aliases)
        self._short_forms = ShortForms(list(self.named.values()), self.context, knowledge.name)
        self._short_forms.give_tickers(article)
        self.in_full = self._short_forms.in_full

    def identity(self, index: int) -> Identity | None:
        """`None` for what is to be left out. Ask for the most salient first: it types an untyped alias."""
        if (named := self.named.get(index)) is None:
            return self._describe(self.entities[index])
        if long := self.in_full(named):
            named = self.in_full(long) or long
        identity = named.identity = (
            named.identity or (None if named.ticker else named.name.sure) or self._identify(named)
        )
        return self._apply_alias(named, identity) if self._has_aliases and identity else identity

    def holds_when_merged(self, entity: Entity) -> bool:
        """Whether the mentions of several entities, read as those of one, plainly give the same id."""
        forms = forms_of(entity.mentions, "name")
        if len(distinct := tuple(dict.fromkeys(forms))) < 2:
            return True
        name = self._choose(forms, distinct[:_MOST_FORMS], entity.type)
        if self._knowledge.strangers(name.text, distinct[:_MOST_FORMS], entity.type):
            return False
        return (
            name.sure.id == entity.id
            if name.sure
            else any(each.entry.id == entity.id for each in name.shortlist.candidates)
        )

    def _read(self, index: int, splits: int) -> None:
        entity, knowledge = self.entities[index], self._knowledge
        if not (forms := forms_of(entity.mentions, "name")):
            return
        if forms.count(forms[0]) == len(forms):
            name, strangers = knowledge.name(forms[0], entity.type), []
        else:
            distinct = tuple(dict.fromkeys(forms))[:_MOST_FORMS]
            name = self._choose(forms, distinct, entity.type)
            strangers = self._strangers(entity, name, distinct)
        is_in_doubt = not (strangers or name.sure) and name.shortlist.candidates
        if is_in_doubt and entity.type == "place" and len(forms) > 1:
            strangers = other_place(entity, name, self.context, knowledge.find)
        if strangers and splits:
            self.entities[index], part = split(entity, index, strangers)
            self.entities.append(part)
            for each in (index, len(self.entities) - 1):
                self._read(each, splits - 1)
        else:
            self.named[index] = Named(entity, name)

    def _choose(self, forms: Sequence[str], distinct: tuple[str, ...], type: str) -> Name:
        return self._knowledge.known_form(choose_name(forms, type), distinct, type)

    def _strangers(self, entity: FoundEntity, name: Name, distinct: tuple[str, ...]) -> list[Mention]:
        if others := self._knowledge.strangers(name.text, distinct, entity.type):
            return [each for each in entity.mentions if each.kind == "name" and bare(each.text) in others]
        return famous_relative(entity, name, self.context, self._knowledge.name)

    def _describe(self, entity: FoundEntity) -> Identity | None:
        description = choose_description(entity.mentions)
        if governed := self._governed(description):
            return governed
        # Models take "the Russians", "the city of Lyon" and "Forbes magazine" for descriptions.
        core = place_name(description) if entity.type == "place" else description
        if core[:1].isupper() and (core != description or core.count(" ") < _LONGEST_WRAPPED):
            named = Named(entity, self._knowledge.name(core, entity.type))
            fits = (each.how == "people" or " " in core for each in named.name.shortlist.candidates)
            is_a_place = not description.startswith(core)
            identity = self._identify(named) if is_a_place or any(fits) else None
            if identity and (identity.entry or is_a_place):
                return self._apply_alias(named, identity)
        identity = described(description, entity.type)
        for alias in self._knowledge.aliases.described(description) if identity and self._has_aliases else ():
            return self._given.setdefault(alias, self._knowledge.identity_of(alias, entity.type))
        return identity

    def _governed(self, description: str) -> Identity | None:
        """A government counts as its country or its head: "the Kenyan government", "the Modi government"."""
        noun, _, whose = description.partition(" of ")
        if not whose:
            whose, _, noun = description.rpartition(" ")
        if not (kinds := _KINDS_BEFORE.get(noun.lower())):
            return None
        index = self._by_form.get(bare(whose))
        found = None if index is None else self.identity(index)
        return found if found and found.entry and found.entry.kind in kinds else None

    @cached_property
    def _by_form(self) -> dict[str, int]:
        named = reversed(self.named.items())
        return {form: index for index, each in named for form in forms_of(each.entity.mentions, "name")}

    def _identify(self, named: Named) -> Identity | None:
        if named.ticker:
            return self._identify_listed(named)
        entity, name = named.entity, named.name
        if place := self.pinned(named):
            return place
        if entry := link(name.shortlist, entity.mentions, self.context):
            return Identity.of(entry)
        identity = unlinked(name.text, entity.type)
        return identity and self._apart_from_namesake(identity, name.shortlist)

    def pinned(self, named: Named) -> Identity | None:
        if named.entity.type != "place":
            return None
        name, knowledge = named.name, self._knowledge
        shortlist = (knowledge.name(place_name(name.text), "place") if ", " in name.text else name).shortlist
        for mention in named.entity.mentions[:_MENTIONS_PINNED] if shortlist.candidates else ():
            if mention.kind == "name" and (place := pin(mention, shortlist, self.context, knowledge.find)):
                return place
        return None

    def _apart_from_namesake(self, identity: Identity, shortlist: Shortlist) -> Identity:
        """Many countries have a Senate or a Democratic Party. One that isn't known is told by its country."""
        if identity.type != "organization" or all(
            each.reliance != "national" or each.how == "short" for each in shortlist.candidates
        ):
            return identity
        (most, code), (next_most, _), *_ = [*self.context.votes(shortlist.key).leaders, (0, ""), (0, "")]
        country = self._knowledge.country(code) if most >= 2 * max(next_most, 1) else None
        if not country or any(each.entry.country == code for each in shortlist.candidates):
            return identity
        return Identity(
            f"{identity.id}-{key_of(country.name)}", f"{identity.name} ({country.name})", identity.type
        )

    def _identify_listed(self, named: Named) -> Identity | None:
        """A ticker makes a firm of any name. Tickers change hands, so the names must fit too."""
        ticker = code_key(named.ticker)[1:]
        shortlist = self._knowledge.name(named.name.text, "organization").shortlist
        by_name = [each.entry for each in shortlist.candidates]
        by_ticker = [entry for entry, _ in self._knowledge.find(root_key(ticker))]
        for entry in (*by_name, *by_ticker):
            is_listed_so = root_key(ticker) in map(root_key, entry.tickers)
            if is_listed_so and (entry in by_name or entry.resembles(named.name.text)):
                return Identity.of(entry)
        firm = link(shortlist, named.entity.mentions, self.context)
        is_firm = firm and firm.kind in ("company", "brand", "exchange", "outlet", "team", "organization")
        # Reuters' codes are not always the exchange's: its NOVOb.CO is NOVO-B.CO.
        if firm and is_firm and firm.tickers and "." in named.ticker:
            return Identity.of(firm)
        identity = Identity.of(firm) if firm and is_firm else unlinked(named.name.text, "organization")
        return identity and identity._replace(ticker=ticker)

    def _apply_alias(self, named: Named, identity: Identity) -> Identity | None:
        aliases, entity = self._knowledge.aliases, named.entity
        # The NET of "NET INCOME RISES" is no ticker.
        is_shouted = self._article.title.isupper() and all(m.field == "title" for m in entity.mentions)
        found = aliases.named(named.name.text, entity.type, is_written=not is_shouted)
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
