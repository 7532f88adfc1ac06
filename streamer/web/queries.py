"""What an address may ask for. The page and the API take the same parameters."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from schemas.article import MAX_LENGTHS
from schemas.errors import NewsrankError
from schemas.ranked import ToneLabel
from streamer.moments import read_end, read_moment, read_span
from streamer.stores.figures import Period, StoryOrder
from streamer.stores.search import DEEPEST_HIT, Search

_MOST_LISTED = 1000


def _readable_by(read: Callable[[str], object]) -> AfterValidator:
    """Keeps the spelling, so that a link to the last `7d` goes on meaning that."""

    def check(spelled: str) -> str:
        read(spelled)
        return spelled

    return AfterValidator(check)


Id = Annotated[str, Field(min_length=1, max_length=MAX_LENGTHS["id"])]
Moment = Annotated[str, _readable_by(read_moment)]
Span = Annotated[str, _readable_by(read_span)]
TypeName = Annotated[str, Field(max_length=100), AfterValidator(str.lower)]
Limit = Annotated[int, Field(ge=1, le=_MOST_LISTED, description="The most to list.")]


def explain(problems: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's findings, as a message."""
    return " ".join(_explain(problem).removesuffix(".") + "." for problem in problems)


def _explain(problem: Mapping[str, Any]) -> str:
    name = problem["loc"][-1]
    if problem["type"] == "extra_forbidden":
        return f"There is no parameter {name!r}: /api lists them"
    return f"{name}: {problem['msg'].removeprefix('Value error, ')}"


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too."""
        return {name: value for name, value in given.items() if not isinstance(value, str) or value.strip()}

    @classmethod
    def from_link(cls, parameters: Mapping[str, str]) -> Self:
        """Passes over unknown parameters, which mail and chat programs add to links."""
        names = {field.alias or name for name, field in cls.model_fields.items()}
        try:
            return cls.model_validate({name: parameters[name] for name in names if name in parameters})
        except ValidationError as error:
            raise NewsrankError(explain(error.errors())) from None


class PeriodQuery(Query):
    first: Moment | None = Field(
        None, alias="from", description="The first day or time, in UTC, or a time ago such as `7d`."
    )
    last: Moment | None = Field(None, alias="to", description="The last day or time, which is included.")

    @property
    def period(self) -> Period:
        since = read_moment(self.first) if self.first else None
        until = read_end(self.last) + timedelta(milliseconds=1) if self.last else None
        if since and until and since >= until:
            raise NewsrankError(f"The period ends ({self.last}) before it starts ({self.first}).")
        return Period(since, until)


class SearchFilters(PeriodQuery):
    q: str = Field("", max_length=MAX_LENGTHS["id"], description="An entity's name or id, or words.")
    by: Literal["both", "entity", "words"] = Field("both", description="What `q` is matched with.")
    type: TypeName | None = Field(None, description="Only entities of this type, such as `person`.")
    main: bool = Field(False, description="Only articles that are about the entity.")
    tone: ToneLabel | None = Field(None, description="Only where the news is this for the entity.")
    event: TypeName | None = Field(None, description="Only where this is reported of it, such as `legal`.")
    source: str | None = Field(None, max_length=MAX_LENGTHS["source"], description="Only from this outlet.")
    story: Id | None = Field(None, description="Only from this story.")
    order: Literal["salience", "time"] = Field("salience", description="The order of the entity matches.")

    def search(self, *, offset: int, limit: int) -> Search:
        period = self.period
        return Search(
            text=self.q,
            by=self.by if self.q else "both",
            type=self.type,
            main_only=self.main,
            tone=self.tone,
            event=self.event,
            source=self.source,
            story=self.story,
            since=period.since,
            until=period.until,
            order=self.order,
            offset=offset,
            limit=limit,
        )


class SearchQuery(SearchFilters):
    offset: int = Field(0, ge=0, lt=DEEPEST_HIT, description="How many hits to skip.")
    limit: Limit = 20


class TrendQuery(Query):
    at: Moment | None = Field(None, description="The window's end. By default, the newest article's time.")
    window: Span | None = Field(
        None, description="Such as `6h`, `1d` or `2w`. By default a day, or more where news is sparse."
    )
    type: TypeName | None = Field(None, description="Only entities of this type, such as `person`.")
    limit: Limit = 10

    @property
    def end(self) -> datetime | None:
        return read_end(self.at) if self.at else None

    @property
    def length(self) -> timedelta | None:
        return read_span(self.window) if self.window else None


class ListQuery(PeriodQuery):
    entity: Id | None = Field(None, description="Only those with the entity of this id.")
    limit: Limit = 50


class StoryQuery(ListQuery):
    order: StoryOrder = Field("size", description="By their articles in the period, or by the latest.")


class EntityQuery(PeriodQuery):
    id: Id = Field(description="Such as `place:portugal`.")
    limit: Limit = 10


class ArticleQuery(Query):
    id: Id = Field(description="The article's own id.")
