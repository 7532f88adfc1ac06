"""A labelled article, for training and scoring."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from schemas.ranked import FieldName, MentionKind

Label = Literal[
    "salience",
    "named_salience",
    "roles",
    "tone",
    "events",
    "coreference",
    "names",
    "name_spans",
    "relations",
    "identity",
    "some_links",
    "story",
]
# The type of a stretch that may or may not be a name.
UNJUDGED = "unjudged"


class GoldMention(BaseModel):
    field: FieldName
    start: int = Field(ge=0)
    end: int
    head: tuple[int, int] | None = Field(None, description="The start and end of its head word.")
    kind: MentionKind = Field("name", description="Read only where the article has the label `names`.")


class GoldEntity(BaseModel):
    type: str | None = None
    salience: float = Field(0, ge=0, le=1)
    main: bool = False
    tone: Literal[-1, 0, 1] | None = None
    events: list[str] | None = None
    wikipedia: str | None = None
    mentions: list[GoldMention]


class GoldRelation(BaseModel):
    """`head` and `tail` index the article's entities, from 0."""

    head: int = Field(ge=0)
    tail: int = Field(ge=0)
    type: str


class GoldArticle(BaseModel):
    """What `labels` doesn't list is unknown, not absent. With no labels it is a raw article."""

    id: str
    title: str = ""
    text: str = ""
    highlights: str = Field("", description="A summary, which is a weak label of salience.")
    labels: frozenset[Label] = frozenset()
    entities: list[GoldEntity] = []
    relations: list[GoldRelation] = []
    story: str | None = None

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for number, entity in enumerate(self.entities):
            if self.labels & {"names", "name_spans"} and not entity.type:
                raise ValueError(f"entity {number} has no type, which labels of names call for")
            for mention in entity.mentions:
                for start, end in filter(None, [(mention.start, mention.end), mention.head]):
                    if not 0 <= start < end <= len(getattr(self, mention.field)):
                        raise ValueError(
                            f"entity {number} has {start}..{end}, not within the {mention.field}"
                        )
        for relation in self.relations:
            if (end := max(relation.head, relation.tail)) >= len(self.entities):
                raise ValueError(f"a relation names entity {end}, but there are {len(self.entities)}")
        return self
