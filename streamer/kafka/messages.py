"""What the messages on the topics carry."""

import base64
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ValidationError

from schemas.errors import UnusableArticleError
from schemas.ranked import RankedArticle
from schemas.rejection import Origin, Rejection
from streamer.indexing.indexer import Change
from streamer.kafka.topics import Outgoing, Topics

Format = TypeVar("Format", bound=BaseModel)

REVISION_HEADER = "newsrank-revision"
# Marks what a feed gave, which unlike a file that someone sends doesn't bring a deleted article back.
POLLED_HEADER = ("newsrank-polled", b"")
_OFFSET_BITS = 20
_LAST_MILLISECOND = 2 ** (63 - _OFFSET_BITS) - 1
_LONGEST_REASON = 1000


def revision_of(timestamp_ms: int, offset: int) -> int:
    """Orders an article's versions by arrival, in 63 bits. The offset settles a tie within a millisecond."""
    return min(max(timestamp_ms, 0), _LAST_MILLISECOND) << _OFFSET_BITS | offset % 2**_OFFSET_BITS


def arrival_ms(revision: int) -> int:
    return revision >> _OFFSET_BITS


def revision_headers(revision: int) -> list[tuple[str, bytes]]:
    return [(REVISION_HEADER, str(revision).encode())]


@dataclass(frozen=True)
class Incoming:
    """A message that was read. Its revision comes from its first arrival, and travels on in a header."""

    origin: Origin
    key: bytes | None
    value: bytes | None
    revision: int
    is_polled: bool = False

    @classmethod
    def of(cls, record: Any, *, timestamp_ms: int) -> Self:
        """From a record of either client."""
        headers: Sequence[tuple[str, bytes | None]] = record.headers or ()
        carried = dict(headers).get(REVISION_HEADER) or b""
        is_valid = carried.isdigit() and len(carried) < 20 and int(carried) < 2**63
        return cls(
            Origin(topic=record.topic, partition=record.partition, offset=record.offset),
            record.key,
            record.value,
            int(carried) if is_valid else revision_of(timestamp_ms, record.offset),
            POLLED_HEADER[0] in dict(headers),
        )

    @property
    def headers(self) -> list[tuple[str, bytes]]:
        """For its result."""
        return revision_headers(self.revision) + [POLLED_HEADER] * self.is_polled

    @property
    def received(self) -> datetime:
        return datetime.fromtimestamp(arrival_ms(self.revision) / 1000, UTC)

    def deleted_id(self) -> str:
        """The article that a tombstone deletes."""
        with suppress(UnicodeDecodeError):
            if deleted := (self.key or b"").decode().strip():
                return deleted
        raise UnusableArticleError(
            "invalid_tombstone", "a tombstone's key should be an article's id, in UTF-8"
        )

    def change(self) -> Change:
        """What a message on the ranked topic asks of the store."""
        article = None if self.value is None else parse(RankedArticle, self.value)
        article_id = article.id if article else self.deleted_id()
        return Change(
            id=article_id,
            revision=self.revision,
            received=self.received,
            article=article,
            is_polled=self.is_polled,
        )


def parse(model: type[Format], value: bytes) -> Format:
    """One of newsrank's own messages. Raises `UnusableArticleError`."""
    try:
        return model.model_validate_json(value)
    except ValidationError as error:
        problems = {".".join(map(str, problem["loc"])): problem for problem in error.errors()}
    if version := problems.get("schema_version"):
        reason = f"it has format {json.dumps(version['input'])}, which this newsrank can't read: upgrade it"
        raise UnusableArticleError("newer_format", reason)
    place, problem = next(iter(problems.items()))
    raise UnusableArticleError("invalid_message", f"not a {model.__name__}: {place} {problem['msg']}")


def reject(
    message: Incoming,
    error: UnusableArticleError,
    *,
    step: Literal["rank", "index"],
    article_id: str | None = None,
) -> Rejection:
    return Rejection(
        rejected_at=datetime.now(UTC),
        step=step,
        code=error.code,
        reason=error.reason[:_LONGEST_REASON].encode(errors="backslashreplace").decode(),
        origin=message.origin,
        id=article_id,
        revision=message.revision,
        key_base64=_base64(message.key),
        value_base64=_base64(message.value),
    )


def rejection_key(rejection: Rejection) -> bytes:
    """The same for a replay of the same message."""
    return f"{rejection.origin}:{rejection.revision}".encode()


def rejection_message(rejection: Rejection, topics: Topics) -> Outgoing:
    """Its bytes are cut where they don't fit the topic, so that there is always a rejection to send."""
    message = Outgoing(topics.rejected, rejection_key(rejection), rejection.model_dump_json().encode())
    if topics.fits(message):
        return message
    kept = topics.limits[topics.rejected] // 4
    cut = {
        "key_base64": _base64(rejection.key and rejection.key[:kept]),
        "value_base64": _base64(rejection.value and rejection.value[:kept]),
        "truncated": True,
    }
    return Outgoing(message.topic, message.key, rejection.model_copy(update=cut).model_dump_json().encode())


def _base64(content: bytes | None) -> str | None:
    return None if content is None else base64.b64encode(content).decode()
