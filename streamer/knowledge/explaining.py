"""What a typed name stands for, and why, in words."""

from pydantic import BaseModel

from pipeline.identity import Identity, Knowledge, resolve
from pipeline.identity.builtin import built_in
from pipeline.identity.matching import find_matches
from pipeline.identity.spelling import bare
from schemas.errors import NewsrankError

_MOST_RIVALS = 10
_HOW = {
    "name": "its name",
    "alias": "one of its other names",
    "abbreviation": "its abbreviation",
    "people": "the word for its people",
    "short": "its name without the description",
    "trimmed": "its name with a description",
    "surname": "the surname",
    "variant": "the name with another first or middle name",
    "respelled": "another transliteration",
    "national": "its name with its country or region",
    "code": "its ticker or ISIN",
    "id": "its id",
}


class ScoredCandidate(BaseModel):
    id: str
    name: str
    type: str
    links: dict[str, str]
    chosen: bool
    why: str


class Explanation(BaseModel):
    """`ids` are those that a search or a watchlist looks for, and `id` is the likeliest."""

    query: str
    id: str | None
    name: str
    type: str | None
    links: dict[str, str]
    known: bool
    why: str
    ids: list[str]
    owns: list[str]
    candidates: list[ScoredCandidate]
    knowledge: str


def explain(text: str, type: str | None, knowledge: Knowledge) -> Explanation:
    text = text.encode(errors="replace").decode()
    if not any(map(str.isalnum, text)):
        raise NewsrankError(f"{text!r} has no letters or digits")
    meant = resolve(text, type, knowledge)
    chosen = [_describe(identity, how, chosen=True) for identity, how in meant.meant]
    taken = {identity.entry.id for identity, _ in meant.meant if identity.entry}
    matches = sorted(find_matches(knowledge.find, bare(text), type).items(), key=lambda match: -match[0].fame)
    rivals = [
        _describe(Identity.of(entry), how, chosen=False) for entry, how in matches if entry.id not in taken
    ]
    if chosen:
        why = f"{text} is {' or '.join(f'{each.name} ({each.id})' for each in chosen)}: {chosen[0].why}."
    elif meant.is_known:
        why = f"{text} is ignored by your alias file."
    else:
        why = f"{text} alone is no known entity, so it stands for any entity that an article calls so."
    return Explanation(
        query=text,
        id=chosen[0].id if chosen else meant.ids[0] if type and meant.ids else None,
        name=meant.name,
        type=chosen[0].type if chosen else type,
        links=meant.links,
        known=meant.is_known,
        why=why + " An article's context may choose one of the others listed." * bool(rivals),
        ids=list(meant.ids),
        owns=list(meant.owned),
        candidates=[*chosen, *rivals[:_MOST_RIVALS]],
        knowledge=knowledge.version,
    )


def _describe(identity: Identity, how: str, *, chosen: bool) -> ScoredCandidate:
    entry = identity.entry
    if how not in _HOW or not entry:
        why = "your alias file says so"
    elif identity.id != entry.id or identity.name != entry.name:
        why = f"{_HOW[how]}, and your alias file renames it"
    else:
        is_town = entry.kind in ("city", "region")
        source = "the built-in tables" if entry.id in built_in().entries or is_town else "your imports"
        why = f"{_HOW[how]} in {source}, where its fame is {min(entry.fame, 4):g} of 4"
    return ScoredCandidate(
        id=identity.id, name=identity.name, type=identity.type, links=identity.links, chosen=chosen, why=why
    )
