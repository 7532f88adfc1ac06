"""What passes between the rank step and a model's process."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from schemas.article import Article

if TYPE_CHECKING:
    from pipeline import Ranker
    from schemas.ranked import RankedArticle


class Message(NamedTuple):
    """An article that the model's process has yet to read."""

    value: bytes
    key: bytes | None = None


Item = Article | Message
# These two are called in the model's process, so they must survive pickling.
# Called with the settings and `on_stage`.
RankerFactory = Callable[..., "Ranker"]
# Gives a message's article, or the id of the one that it deletes. Raises `UnusableArticleError`.
MessageReader = Callable[[Message], Article | str]


@dataclass(frozen=True, slots=True)
class Result:
    """A ranked article as JSON or, without that, a deletion."""

    id: str
    json: bytes | None

    def article(self) -> "RankedArticle":
        from schemas.ranked import RankedArticle

        return RankedArticle.model_validate_json(self.json or b"")


@dataclass(frozen=True, slots=True)
class Failure:
    """Why an item, or a whole call, gave no result. `id` is the article's, if it got as far as having one."""

    code: str
    reason: str
    id: str | None = None


Outcome = Result | Failure


@dataclass(frozen=True)
class ModelLocation:
    """Where a model was loaded. With no cards, it is on the CPU."""

    cards: list[str] = field(default_factory=list)  # Those that the settings allow, its own first.
    free_on_card: int = 0


@dataclass(frozen=True)
class Answer:
    outcomes: list[Outcome]
    stages: list[tuple[str, float]]
    gpu_memory: int


@dataclass(frozen=True)
class Reached:
    """The article that a call of one item has been found to hold, said before it can harm the process."""

    id: str


@dataclass(frozen=True)
class LogLine:
    logger: str
    level: int
    message: str
