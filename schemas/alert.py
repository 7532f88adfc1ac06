"""An alert: what `news.alerts` carries, a destination gets and the stores keep."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from schemas.versions import SCHEMA_VERSION, SchemaVersion

Reason = Literal["new_story", "development", "correction", "article"]
Delivery = Literal["waiting", "sent", "refused", "past"]

UNDELIVERED: tuple[Delivery, ...] = ("waiting", "refused")


class Alert(BaseModel):
    """There is news of a watched entity."""

    model_config = ConfigDict(frozen=True)

    schema_version: SchemaVersion = SCHEMA_VERSION
    id: str = Field(description="The same whenever this alert is given, as after a crash.")
    reason: Reason = Field("new_story", description="`article` is for a row that asks for every article.")
    watchlist: str | None = Field(None, description="The list's name. Null in the alerts of 0.1.0.")
    watched: str = Field(description="The name as the watchlist has it.")
    entity_id: str
    name: str
    type: str
    salience: float
    tone: float | None = Field(None, description="From -1 to 1: bad or good news for the entity.")
    events: list[str] = Field(default=[], description="What the article reports of the entity.")
    sentence: str = Field(description="The new fact, or else what best shows the entity's part.")
    story: str
    article_id: str
    revision: int = Field(description="That of the article's version which raised the alert.")
    title: str
    url: str | None
    source: str | None
    time: AwareDatetime = Field(description="When the article was published, or else received.")
    raised: AwareDatetime = Field(description="For a new row's past match, when its article was received.")
    corrected_by: str | None = Field(None, description="The id of the correction that replaces this alert.")
    delivery: Delivery | None = Field(
        None, description="Null where there was no destination. A new row's `past` matches aren't sent."
    )
