"""What an address may ask for. The page and the API take the same parameters."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, Self, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)
from starlette.datastructures import QueryParams

from schemas.article import MAX_LENGTHS
from schemas.errors import NewsrankError
from schemas.ranked import ToneLabel
from streamer.moments import read_end, read_moment, read_span
from streamer.stores.counts import Period, StoryOrder
from streamer.stores.search import DEEPEST_HIT, Search

MOST_LISTED = 1000
DAYS_COMPARED = 30


def _readable_by(read: Callable[[str], object]) -> AfterValidator:
    """Keeps the spelling, so that a link to the last `7d` goes on meaning that."""

    def check(spelled: str) -> str:
        read(spelled)
        return spelled

    return AfterValidator(check)


Id = Annotated[str, Field(min_length=1, max_length=MAX_LENGTHS["id"])]
Name = Annotated[str, Field(max_length=MAX_LENGTHS["id"]), AfterValidator(str.strip)]
Moment = Annotated[str, _readable_by(read_moment)]
Window = Annotated[str, _readable_by(read_span)]
TypeName = Annotated[str, Field(max_length=100), AfterValidator(str.lower)]
Limit = Annotated[int, Field(ge=1, le=MOST_LISTED, description="The most to list.")]


def explain(problems: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's findings, as a message."""
    return " ".join(_explain(problem).removesuffix(".") + "." for problem in problems)


def _explain(problem: Mapping[str, Any]) -> str:
    name = next(part for part in reversed(problem["loc"]) if isinstance(part, str))
    if problem["type"] == "extra_forbidden":
        return f"There is no parameter {name!r}: /api lists them"
    return f"{name}: {problem['msg'].removeprefix('Value error, ')}"


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too."""
        return {name: value for name, value in given.items() if not isinstance(value, str) or value.strip()}

    @classmethod
    def from_link(cls, parameters: Mapping[str, str]) -> Self:
        """Passes over unknown parameters, which mail and chat programs add to links."""
        fields, given = {f.alias or name: f for name, f in cls.model_fields.items()}, QueryParams(parameters)
        values = {
            name: given.getlist(name) if get_origin(field.annotation) is list else given[name]
            for name, field in fields.items()
            if name in given
        }
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise NewsrankError(explain(error.errors())) from None


class PeriodQuery(Parameters):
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
    q: str = Field(
        "",
        max_length=MAX_LENGTHS["id"],
        description="An entity's name or id, or words, with `OR`, `-word` and quoted phrases.",
    )
    watchlist: Name | None = Field(None, description="Only entities on this list. `q` then stands for words.")
    name: Name | None = Field(
        None, description="Likewise, only this row of the list, or this name or ticker."
    )
    beside: Id | None = Field(None, description="Only articles that also have the entity of this id.")
    relation: Name | None = Field(
        None, description="Only where it has this, as in `head leads organization:x`."
    )
    by: Literal["both", "entity", "words"] = Field("both", description="What `q` is matched with.")
    type: TypeName | None = Field(None, description="Only entities of this type, such as `person`.")
    main: bool = Field(False, description="Only articles that are about the entity.")
    new: bool = Field(False, description="Only new stories and developments: no rehashes or copies.")
    tone: ToneLabel | None = Field(None, description="Only where the news is this for the entity.")
    event: TypeName | None = Field(None, description="Only where this is reported of it, such as `legal`.")
    source: str | None = Field(None, max_length=MAX_LENGTHS["source"], description="Only from this outlet.")
    story: Id | None = Field(None, description="Only from this story.")
    order: Literal["salience", "time"] = Field("salience", description="The order of the entity matches.")

    def search(self, *, among: tuple[str, ...] | None, offset: int, limit: int) -> Search:
        period = self.period
        return Search(
            text=self.q,
            by=self.by if self.q and among is None else "both",
            among=among,
            beside=self.beside,
            relation=self.relation,
            type=self.type,
            main_only=self.main,
            new_only=self.new,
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


class TrendQuery(Parameters):
    at: Moment | None = Field(None, description="The window's end. By default, the newest article's time.")
    window: Window | None = Field(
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


class ArticleQuery(Parameters):
    id: Id = Field(description="The article's own id.")


class DeskQuery(PeriodQuery):
    watchlist: Name | None = Field(None, description="The list's name. By default, all lists.")


class CompareQuery(PeriodQuery):
    name: list[Name] = Field([], description="A name, ticker or id. Repeat it for each entity.")

    @field_validator("name")
    @classmethod
    def _filled(cls, names: list[str]) -> list[str]:
        return list(filter(None, names))


class DailyQuery(DeskQuery, CompareQuery):
    """Names, if any are given, take the place of the lists."""


class NamesQuery(Parameters):
    q: Name = Field(description="The start of a name, or a misspelt one.")
