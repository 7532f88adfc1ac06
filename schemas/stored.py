"""What the index step adds to a ranked article, and what the stores keep."""

from datetime import datetime

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from schemas.ranked import RankedArticle
from schemas.versions import SCHEMA_VERSION, SchemaVersion


class StoredArticle(RankedArticle):
    """A ranked article in its story: what `newsrank export` prints."""

    story: str = Field(description="The same for all articles on one event.")
    duplicate_of: str | None = Field(description="The id of the article that this one is a copy of.")
    revision: int = Field(ge=0, description="Of two versions of an article, the higher wins.")
    received: AwareDatetime = Field(description="When the article's first version reached newsrank.")

    @property
    def time(self) -> datetime:
        """Where the article stands on a time line."""
        return self.published or self.received


class Deletion(BaseModel):
    """What remains of a deleted article, so that a replay can't bring it back."""

    model_config = ConfigDict(frozen=True)

    id: str
    revision: int


class Alert(BaseModel):
    """A watched entity has come up in a story."""

    model_config = ConfigDict(frozen=True)

    schema_version: SchemaVersion = SCHEMA_VERSION
    id: str = Field(description="The same whenever this entity and story are alerted on, as after a crash.")
    watched: str = Field(description="The name as the watchlist has it.")
    entity_id: str
    name: str
    type: str
    salience: float
    sentence: str = Field(description="The sentence that best shows the entity's part in the article.")
    story: str
    article_id: str
    revision: int = Field(description="That of the article's version which raised the alert.")
    title: str
    url: str | None
    source: str | None
    time: AwareDatetime = Field(description="When the article was published, or else received.")
    raised: AwareDatetime


class Appearance(BaseModel):
    """One entity in one article: a document of the entities index."""

    model_config = ConfigDict(frozen=True)

    id: str
    name: str
    type: str
    rank: int
    salience: float
    main: bool
    tone: float | None
    events: list[str]
    links: dict[str, str]
    prominent: bool = Field(description="Named, among the first five, and in no copy: it counts for trends.")
    sentence: str = Field(description="The sentence that best shows the entity's part in the article.")
    other_main: list[str] = Field(description="The names of the article's other main entities.")
    article_id: str
    title: str
    url: str | None
    source: str | None
    time: AwareDatetime = Field(description="When the article was published, or else received.")
    story: str
