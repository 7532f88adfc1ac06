"""What the index step adds to a ranked article, and what the stores keep."""

from datetime import datetime

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from schemas.ranked import Passage, RankedArticle

# An article this new to its story is a development, and any other a rehash.
DEVELOPMENT = 0.5


class StoredArticle(RankedArticle):
    """A ranked article in its story: what `newsrank export` prints."""

    story: str = Field(description="The same for all articles on one event.")
    duplicate_of: str | None = Field(description="The id of the article that this one is a copy of.")
    novelty: float | None = Field(
        None,
        ge=0,
        le=1,
        description="How new it was to its story: 1 for the first, 0 for a copy, from 0.5 up a development.",
    )
    new_fact: Passage | None = Field(None, description="What it adds to an earlier text that it repeats.")
    revision: int = Field(ge=0, description="Of two versions of an article, the higher wins.")
    received: AwareDatetime = Field(description="When the article's first version reached newsrank.")

    @property
    def time(self) -> datetime:
        """Where the article stands on a time line."""
        return self.published or self.received

    @property
    def is_development(self) -> bool:
        """A story's first article is one too."""
        return self.novelty is not None and self.novelty >= DEVELOPMENT


class Deletion(BaseModel):
    """What remains of a deleted article, so that a replay can't bring it back."""

    model_config = ConfigDict(frozen=True)

    id: str
    revision: int
    time: AwareDatetime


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
