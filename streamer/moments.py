"""Times as a flag or an address spells them, and the steps of a time line."""

import re
from datetime import UTC, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from schemas.dates import read_time

_SPAN = re.compile(r"(\d{1,4}) ?([mhdw])", re.IGNORECASE)
_MONTH = re.compile(r"\d{4}[-/.]\d\d?|(\d\d?|[^\W\d]+\.?)[-/., ]+\d{4}")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_A_MONDAY = datetime(2024, 1, 1, tzinfo=UTC)


def read_span(spelled: str) -> timedelta:
    """Raises `ValueError`, as do the other readers."""
    span = _SPAN.fullmatch(spelled.strip())
    if not span or not int(span[1]):
        raise ValueError(f"{spelled!r} is not a length of time such as 30m, 6h, 1d or 2w")
    return timedelta(**{_UNITS[span[2].lower()]: int(span[1])})


def read_moment(spelled: str) -> datetime:
    """A date, or a length of time before now."""
    if _SPAN.fullmatch(spelled.strip()):
        return datetime.now(UTC) - read_span(spelled)
    try:
        return read_time(spelled)
    except ValueError as error:
        cause = str(error).partition(";")[0]
        raise ValueError(f"{spelled!r} {cause}. Write 2026-03-01, or 7d for a week ago.") from None


def read_end(spelled: str) -> datetime:
    """As `read_moment`, but a day with no time, or a month with no day, stands for its last moment."""
    moment = read_moment(spelled)
    if ":" in spelled or moment.time() != time():
        return moment
    length = relativedelta(months=1) if _MONTH.fullmatch(spelled.strip()) else relativedelta(days=1)
    return moment + length - timedelta(milliseconds=1)


def start_of_step(moment: datetime, step: timedelta) -> datetime:
    """Steps of a day start at midnight in UTC, and those of a week on a Monday."""
    return moment - (moment - _A_MONDAY) % step
