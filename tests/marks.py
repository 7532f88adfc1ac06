"""Articles with their entities marked in the text, in place of a model."""

import re

from pipeline.analysis import Analysis, FoundEntity
from pipeline.assembly import assemble
from pipeline.identity import Knowledge
from pipeline.identity.identifying import Identifier
from schemas.article import Article
from schemas.ranked import Mention

TYPES = {"p": "person", "o": "organization", "l": "place", "t": "product", "x": "other"}
MARK = re.compile(r"\[(?P<text>[^|\]]+)\|(?P<type>[poltxPOLTX])(?P<cluster>\d?)\]")


def read_marks(marked, field="text", id="a"):
    """In `[Lagos|L]`, the letter is the type: a capital for a name. A digit after it joins mentions."""
    text, position, entities = "", 0, {}
    for mark in MARK.finditer(marked):
        text += marked[position : mark.start()]
        kind = "name" if mark["type"].isupper() else "nominal"
        mention = Mention(
            field=field, start=len(text), end=len(text) + len(mark["text"]), text=mark["text"], kind=kind
        )
        entity = FoundEntity([], TYPES[mark["type"].lower()], 0.5, True)
        entities.setdefault(mark["cluster"] or mark.start(), entity).mentions.append(mention)
        text, position = text + mark["text"], mark.end()
    return Article(id=id, **{field: text + marked[position:]}), list(entities.values())


def identities(marked, aliases=None, field="text", knowledge=None):
    identifier = Identifier(*read_marks(marked, field), knowledge or Knowledge(aliases))
    return [identifier.identity(index) for index in range(len(identifier.entities))]


def ids(marked, aliases=None, field="text", knowledge=None):
    return [identity and identity.id for identity in identities(marked, aliases, field, knowledge)]


def ranked(marked, knowledge=None, *, id="a", top=None):
    article, entities = read_marks(marked, id=id)
    return assemble(article, Analysis(entities), model="marks", top=top, knowledge=knowledge)
