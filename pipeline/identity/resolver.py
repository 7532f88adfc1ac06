"""What a person means by what they typed into a search, an address or a watchlist."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from pipeline.identity.aliases import Alias, Aliases
from pipeline.identity.builtin import built_in
from pipeline.identity.entries import Entry, Identity, code_key, name_key, owner_key, root_key
from pipeline.identity.knowledge import Knowledge, default_knowledge
from pipeline.identity.matching import find_matches
from pipeline.identity.names import unlinked
from pipeline.identity.spelling import bare, is_abbreviation, key_of, without_title
from schemas.ranked import ENTITY_TYPES

_ID = re.compile(rf"({'|'.join(ENTITY_TYPES)}):([a-z0-9+#-]+)")
_ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d", re.IGNORECASE)
_SYMBOL = r"[A-Z0-9]{1,10}[a-z]?(?:[./-][A-Z]{1,2}){0,2}"
# "$BA", "NYSE: BA" and Bloomberg's "BA US Equity".
_MARKED_TICKER = re.compile(
    rf"\$({_SYMBOL})|[A-Za-z ]{{2,16}}: ?({_SYMBOL})|({_SYMBOL}) [A-Z]{{2}} (?i:equity)"
)
_NAME_AND_TICKER = re.compile(rf"(.+?) ?[(\[](?:[A-Za-z ]{{2,16}}: ?|\$)?({_SYMBOL}|{_ISIN.pattern})[)\]]")
# How much less famous an entity counts, by how the name fits it.
_DISCOUNTS = {"surname": 0.75, "short": 0.5, "trimmed": 0.5, "alias": 0.25, "abbreviation": 0.25}
_RIVALS_WITHIN = 0.6
_MOST_OWNERS_UP = 3
_COMMON_WORD_ZIPF = 3


@dataclass(frozen=True, slots=True)
class Resolution:
    """
    Args:
        name: The known entity's name, or else the typed one without a ticker.
        ids: Every id that it may have in a result. The likeliest is first.
        is_known: Whether the knowledge or the aliases have it. If so, it is found by its ids alone.
        owned: The ids of the brands and subsidiaries that it owns.
        links: The known entity's links, or else the ticker or ISIN that was typed.
        name_key: If not empty, an entity with a name mention of this `key_of(bare(…))` is meant too.
        meant: The known entities that it stands for, each with the reason.
    """

    name: str
    ids: tuple[str, ...]
    is_known: bool = False
    owned: tuple[str, ...] = ()
    links: dict[str, str] = field(default_factory=dict)
    name_key: str = ""
    meant: tuple[tuple[Identity, str], ...] = ()


def resolve(text: str, type: str | None = None, knowledge: Knowledge | None = None) -> Resolution:
    """`text` is a name, an id of this release or the last, a ticker, an ISIN, or "Name (TICKER)"."""
    knowledge, text = knowledge or default_knowledge(), " ".join(text.split())
    if alias := knowledge.aliases.with_id(text):
        return _of_alias(alias, type, knowledge)
    if found := _ID.fullmatch(text):
        return _resolve_id(text, found[1], found[2], knowledge)
    if found := _MARKED_TICKER.fullmatch(text):
        return _resolve_code(next(filter(None, found.groups())), type, knowledge)
    if _ISIN.fullmatch(text) and sum(map(str.isdigit, text)) > 2:
        return _resolve_code(text.upper(), type, knowledge)
    by_name = _resolve_name(text, type, knowledge)
    if not by_name.is_known and (found := _NAME_AND_TICKER.fullmatch(text)):
        return _resolve_listing(found[1], found[2], type, knowledge)
    return by_name


def ids_of(name: str, type: str | None = None, aliases: Aliases | None = None) -> set[str]:
    """Every id that a name may have in a result. "Georgia" stands for the country and the state."""
    return set(resolve(name, type, Knowledge(aliases) if aliases else None).ids)


def _resolve_name(text: str, type: str | None, knowledge: Knowledge) -> Resolution:
    name = bare(text)
    aliases = knowledge.aliases.named(name, type)
    if alias := next((each for each in aliases if not type or each.entity_type in (None, type)), None):
        meant = [_of_alias(each, type, knowledge) for each in aliases if not type or each is alias]
        return replace(meant[0], ids=_distinct(id for each in meant for id in each.ids))
    ranked = sorted(_meanings(text, type, knowledge), key=lambda each: -each[0])
    best = [(entry, how) for fame, entry, how in ranked if fame >= ranked[0][0] - _RIVALS_WITHIN]
    plain = _distinct(
        found.id for each in ([type] if type else ENTITY_TYPES) if (found := unlinked(name, each))
    )
    unknown = Resolution(
        name,
        _distinct((*plain, text, *_by_other_given_names(name, type))),
        name_key=key_of(without_title(name)),
    )
    if not best:
        is_code = re.fullmatch(_SYMBOL, text) and type in (None, "organization")
        return replace(unknown, links={"ticker": code_key(text)[1:]}) if is_code else unknown
    entry, how = best[0]
    # A surname or a small town's name may as well be that of someone who isn't known.
    if (how == "surname" and (entry.fame < 4 or len(best) > 1)) or (entry.kind == "city" and entry.fame < 2):
        return replace(unknown, ids=_distinct((*unknown.ids, *(each.id for each, _ in best))))
    known = _of_entries(best, knowledge)
    # The linker leaves a name unlinked where it is in doubt, and a word in lower case may be a common noun.
    types = {each.type for each, _ in best}
    doubtful = [id for id in plain if text.islower() or id.partition(":")[0] in types]
    unclaimed = [
        id for id in doubtful if how != "code" and entry.kind != "country" and not knowledge.entry(id)
    ]
    return replace(known, ids=_distinct((*known.ids, *unclaimed))) if known.ids else known


def _by_other_given_names(name: str, type: str | None) -> list[str]:
    """Results keep an unknown Mike Okafor apart from Michael Okafor, but whoever follows one wants both."""
    given, _, surname = name_key(name, "person").partition("-")
    others = built_in().other_forms(given) if surname and type in (None, "person") else []
    return [f"person:{other}-{surname}" for other in others]


def _meanings(text: str, type: str | None, knowledge: Knowledge) -> Iterator[tuple[float, Entry, str]]:
    name = bare(text)
    matches = find_matches(knowledge.find, name, type)
    # "The Atlantic" is the magazine.
    exact = [entry for entry in matches if entry.name == text and text != name]
    for entry, how in matches.items():
        is_word = how == "abbreviation" and len(name) < 4 and name.istitle()
        # A model's name may have a stray word before it. In "lawsuit Ada Okafor" the typist means that word.
        has_more = how == "trimmed" and entry.type == "person"
        fits = type in (None, entry.type) and entry.is_meant_by(name) and (not exact or entry in exact)
        if fits and not (is_word or has_more):
            yield entry.fame - _DISCOUNTS.get(how, 0), entry, how
    if type in (None, "organization") and re.fullmatch(_SYMBOL, text.upper()):
        firms = _listed_as(text, knowledge)
        if text.isupper() or "." in text or (firms and not matches and not _is_common_word(text)):
            yield from ((max(entry.fame, 3), entry, "code") for entry in firms)


def _is_common_word(word: str) -> bool:
    from wordfreq import zipf_frequency

    return zipf_frequency(word, "en") >= _COMMON_WORD_ZIPF


def _listed_as(code: str, knowledge: Knowledge) -> list[Entry]:
    """With no exchange, a ticker is the American one, or else the best-known firm's."""
    key = code_key(code)
    firms = [entry for entry, _ in knowledge.find(key)]
    exact = [entry for entry in firms if key in map(code_key, entry.tickers)]
    return sorted(exact or firms, key=lambda entry: -entry.fame)[:1]


def _resolve_code(code: str, type: str | None, knowledge: Knowledge) -> Resolution:
    for alias in knowledge.aliases.named(code, "organization"):
        return _of_alias(alias, type, knowledge)
    if firms := _listed_as(code, knowledge):
        return _of_entries([(firms[0], "code")], knowledge)
    links = {"isin": code} if _ISIN.fullmatch(code) else {"ticker": code_key(code)[1:]}
    return Resolution(code, (f"organization:{key_of(code)}",), links=links, name_key=key_of(code))


def _resolve_listing(name: str, code: str, type: str | None, knowledge: Knowledge) -> Resolution:
    """The name decides, since tickers change hands and the bracket may hold an abbreviation instead."""
    by_name, by_code = (
        _resolve_name(name, type or "organization", knowledge),
        _resolve_code(code, type, knowledge),
    )
    for identity, _ in by_name.meant:
        if identity.entry and root_key(code) in map(root_key, identity.entry.tickers):
            return _of_entries([(identity.entry, "code")], knowledge)
    if by_name.is_known:
        return by_name
    if by_code.is_known and key_of(by_code.name).partition("-")[0] == key_of(bare(name)).partition("-")[0]:
        return replace(by_code, ids=_distinct(by_code.ids + by_name.ids))
    other = _resolve_name(name, type, knowledge)
    return other if other.is_known or by_code.is_known else replace(other, links=by_code.links)


def _resolve_id(id: str, type: str, key: str, knowledge: Knowledge) -> Resolution:
    """An id that the last release gave, or that an alias has since replaced, is read as the name in it."""
    words = key.replace("-", " ")
    if entry := knowledge.entry(id):
        found = _of_entries([(entry, "id")], knowledge)
    else:
        found = _resolve_name(words, type, knowledge)
        if not found.is_known and not (found := _resolve_name(words.upper(), type, knowledge)).is_known:
            found = _resolve_name(words, None, knowledge) if " " in words or type != "person" else found
    if not found.is_known:
        # It may be a short name's, which results now join to the full one.
        return Resolution(id, (id,), name_key=key if type in ("person", "organization") else "")
    return replace(found, ids=_distinct((*found.ids[: 1 if entry else None], id, *_former(found, knowledge))))


def _former(found: Resolution, knowledge: Knowledge) -> Iterator[str]:
    identity = found.meant[0][0] if found.meant else None
    return _ids_from_names(identity.entry, knowledge) if identity and identity.entry else iter(())


def _of_entries(best: list[tuple[Entry, str]], knowledge: Knowledge) -> Resolution:
    identities = [(_aliased(entry, knowledge), how) for entry, how in best]
    meant = tuple((identity, how) for identity, how in identities if identity)
    if not meant:
        return Resolution(best[0][0].name, (), is_known=True)
    entries = [identity.entry for identity, _ in meant if identity.entry]
    ids = _distinct(
        (
            *(identity.id for identity, _ in meant),
            *(id for e in entries for id in _ids_from_names(e, knowledge)),
        )
    )
    first = meant[0][0]
    owned = _distinct(id for entry in entries for id in _owned_by(entry, knowledge) if id not in ids)
    return Resolution(first.name, ids, is_known=True, owned=owned, links=dict(first.links), meant=meant)


def _of_alias(alias: Alias, type: str | None, knowledge: Knowledge) -> Resolution:
    # An alias with no type has the one that the model finds in each article.
    types = [type] if type else ["organization", *ENTITY_TYPES]
    identities = [found for each in types if (found := knowledge.identity_of(alias, each))]
    if not identities:
        return Resolution(alias.name, (), is_known=True)
    first = identities[0]
    ids = _distinct(identity.id for identity in identities)
    owned = _distinct(id for id in _owned_by(first.entry, knowledge) if id not in ids) if first.entry else ()
    return Resolution(first.name, ids, True, owned, dict(first.links), meant=((first, "your alias"),))


def _aliased(entry: Entry, knowledge: Knowledge) -> Identity | None:
    alias = knowledge.alias_of(entry) if knowledge.aliases else None
    return knowledge.identity_of(alias, entry.type) if alias else Identity.of(entry)


def _ids_from_names(entry: Entry, knowledge: Knowledge) -> Iterator[str]:
    """What results that have not been relinked call it."""
    if entry.kind in ("country", "state") or (knowledge.aliases and knowledge.alias_of(entry)):
        return
    for name in entry.aliases:
        key = name_key(bare(name), entry.type)
        if (
            "-" in key
            and not is_abbreviation(name)
            and [each.id for each, _ in knowledge.find(key)] == [entry.id]
        ):
            yield f"{entry.type}:{key}"


def _owned_by(owner: Entry, knowledge: Knowledge, levels: int = _MOST_OWNERS_UP) -> Iterator[str]:
    names = (name for name in (owner.name, *owner.aliases) if name is owner.name or not is_abbreviation(name))
    for key in _distinct(map(owner_key, names)) if owner.type != "place" and levels else ():
        for entry, _ in knowledge.find(key):
            if identity := _aliased(entry, knowledge):
                yield identity.id
                yield from _owned_by(entry, knowledge, levels - 1)


def _distinct(ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ids))
