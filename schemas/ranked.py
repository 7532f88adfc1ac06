"""A ranked article: what `news.ranked` carries and the stores keep."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from schemas.article import Article
from schemas.sentences import Span, split_sentences
from schemas.versions import SCHEMA_VERSION, SchemaVersion

FieldName = Literal["title", "text"]
MentionKind = Literal["name", "nominal", "pronoun"]

# The built-in models' types. A model trained on other data brings its own.
ENTITY_TYPES = ("person", "organization", "place", "event", "product", "concept", "other")
RELATION_TYPES = (
    "leads",
    "affiliated_with",
    "citizen_of",
    "based_in",
    "located_in",
    "part_of",
    "relative_of",
)
EVENT_TYPES = (
    "conflict",
    "contest",
    "controversy",
    "deal",
    "diplomacy",
    "distress",
    "earnings",
    "election",
    "financing",
    "health",
    "incident",
    "labour",
    "leadership",
    "legal",
    "market",
    "policy",
    "product",
)
# A tone this far from zero is bad or good news.
CLEAR_TONE = 1 / 3
LINK_KINDS = ("wikipedia", "wikidata", "geonames", "country", "ticker", "isin", "cik")

ToneLabel = Literal["bad", "neutral", "good"]


def tone_label(tone: float | None) -> ToneLabel | None:
    if tone is None:
        return None
    return "bad" if tone <= -CLEAR_TONE else "good" if tone >= CLEAR_TONE else "neutral"


class Passage(BaseModel):
    """A stretch of the article's title or text."""

    model_config = ConfigDict(frozen=True)

    field: FieldName
    start: int = Field(ge=0, description="In code points from the start of the field.")
    end: int = Field(gt=0, description="In code points, exclusive.")


class Mention(Passage):
    """A stretch of the article that refers to an entity."""

    text: str
    kind: MentionKind


class Entity(BaseModel):
    """Someone or something that the article speaks of."""

    model_config = ConfigDict(frozen=True)

    rank: int = Field(ge=1)
    id: str = Field(description="The same for the same entity in every article, and unique within one.")
    name: str
    type: str = Field(description=f"With the built-in models, one of: {', '.join(ENTITY_TYPES)}.")
    salience: float = Field(ge=0, le=1, description="Falls with rank, and means the same in every article.")
    main: bool = Field(description="Whether the article is about this entity.")
    parent: int | None = Field(description="The rank of the entity that this one hangs under.")
    tone: float | None = Field(
        None, ge=-1, le=1, description="Bad (-1/3 or less) or good (1/3 or more) news for a named entity."
    )
    events: list[str] = Field(
        default=[], description=f"What is reported of it. With `joint`, any of: {', '.join(EVENT_TYPES)}."
    )
    links: dict[str, str] = Field(
        default={},
        description=f"Those that are known of: {', '.join(LINK_KINDS)}.",
    )
    mentions: list[Mention] = Field(min_length=1)


class Relation(BaseModel):
    """A link between two entities, given by their ranks."""

    model_config = ConfigDict(frozen=True)

    head: int = Field(ge=1)
    tail: int = Field(ge=1)
    type: str = Field(description=f"With the built-in models, one of: {', '.join(RELATION_TYPES)}.")
    confidence: float = Field(ge=0, le=1)
    evidence: Passage | None = Field(None, description="Where the article says so.")


class RankedArticle(Article):
    """An article with its entities, best first."""

    schema_version: SchemaVersion = SCHEMA_VERSION
    model: str
    knowledge: str | None = Field(None, description="Which knowledge and aliases gave the ids and links.")
    meaning: str | None = Field(
        None,
        pattern="^[A-Za-z0-9+/]{128}$",
        description="A vector of what the headline and lead say, by which stories are told apart.",
    )
    # A model knows them already. Only a result that was written without them is split here.
    sentences: list[Span] = Field(
        default_factory=lambda fields: split_sentences(fields.get("text", "")),
        description="The start and end of each sentence of the text, in code points.",
    )
    entities: list[Entity]
    relations: list[Relation] = Field(default=[])

    def sentences_before(self, limit: int) -> list[Span]:
        """Those of the text's first characters. One that runs past them is cut."""
        return [(start, min(end, limit)) for start, end in self.sentences if start < limit]
