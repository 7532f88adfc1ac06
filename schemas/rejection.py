"""A rejection: what `news.rejected` carries."""

import base64
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from schemas.versions import SCHEMA_VERSION


class Origin(BaseModel):
    """Where a message stood in Kafka."""

    model_config = ConfigDict(frozen=True)

    topic: str
    partition: int
    offset: int

    def __str__(self) -> str:
        return f"{self.topic}:{self.partition}:{self.offset}"


class Rejection(BaseModel):
    """A message that could not be used, with all that is needed to send it again."""

    model_config = ConfigDict(frozen=True)

    # Read as it stands, since it tells which release could not use the message.
    schema_version: Literal[1, 2] = SCHEMA_VERSION
    rejected_at: AwareDatetime
    step: Literal["rank", "index"]
    code: str = Field(description="One of a few fixed words.")
    reason: str
    origin: Origin
    id: str | None = Field(description="The article's id, where it got far enough to have one.")
    revision: int = Field(description="Its place among the article's versions, which it keeps if sent again.")
    key_base64: str | None = Field(description="The message's key.")
    value_base64: str | None = Field(description="The message's bytes. Null for a tombstone.")
    truncated: bool = Field(False, description="Whether the bytes had to be cut to fit the topic.")

    @property
    def key(self) -> bytes | None:
        return None if self.key_base64 is None else base64.b64decode(self.key_base64)

    @property
    def value(self) -> bytes | None:
        return None if self.value_base64 is None else base64.b64decode(self.value_base64)
