"""What a model finds in an article, before ids and ranks are given."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol

from schemas.article import Article
from schemas.ranked import Mention, Passage
from schemas.sentences import Span

if TYPE_CHECKING:
    import numpy as np

# How many entities a result lists. `None` is every named one, and the unnamed ones above the cut.
Top = int | Literal["all"] | None
UNNAMED_CUT = 10
# A model may offer these though it isn't sure of them, for the knowledge to confirm.
CHECKABLE_RELATIONS = ("based_in", "citizen_of", "located_in", "part_of")


@dataclass(slots=True)
class FoundEntity:
    """A cluster of mentions, in the article's order. `parent` indexes the analysis's entities."""

    mentions: list[Mention]
    type: str
    salience: float
    main: bool
    parent: int | None = None
    tone: float | None = None
    events: Sequence[str] = ()
    # What the hierarchy was built from: one row for the entity, or one for each mention.
    vectors: "np.ndarray | None" = field(default=None, compare=False)

    @property
    def is_named(self) -> bool:
        return any(mention.kind == "name" for mention in self.mentions)


@dataclass(frozen=True, slots=True)
class FoundRelation:
    """`head` and `tail` index the analysis's entities."""

    head: int
    tail: int
    type: str
    confidence: float
    evidence: Passage | None = None
    is_sure: bool = True


@dataclass(slots=True)
class Analysis:
    entities: list[FoundEntity]
    relations: list[FoundRelation] = field(default_factory=list)
    meaning: str | None = None
    sentences: list[Span] | None = None  # Those of the text, if the model has split it.


class Model(Protocol):
    """A loaded model. It keeps no state between calls."""

    name: str

    def analyze(self, articles: Sequence[Article]) -> list[Analysis]: ...
