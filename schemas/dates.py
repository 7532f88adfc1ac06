"""Publication times, as people and programs spell them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from dateutil import parser

DateOrder = Literal["dmy", "mdy"]

EARLIEST_YEAR = 1700
LATEST_YEAR = 2199
_LONGEST_DATE = 100

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EPOCH_TIME = re.compile(r"(?P<whole>\d{9,19})(\.\d+)?")
# Seconds, milliseconds, microseconds or nanoseconds: told apart by the number of digits.
_TICKS_A_SECOND = {9: 1, 10: 1, 12: 10**3, 13: 10**3, 15: 10**6, 16: 10**6, 18: 10**9, 19: 10**9}
# 20260301, 202603010930, 20260301093000
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d([0-2]\d[0-5]\d([0-5]\d)?)?")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?\d\d(\d\d)?(?!\d)")
# dateutil reads GMT+2 as POSIX does, two hours behind. Writers mean two hours ahead.
_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[-+]\d)")
# "Updated: ...", and JavaScript's "... (Central European Standard Time)".
_REMARK = re.compile(r"^(?:first |last )?(?:published|updated|posted):? |\([a-z ]{8,}\)$", re.IGNORECASE)
# "Thurs, 12 Mar", and the weekday of a server that is set to another language.
_WEEKDAY = re.compile(r"^[^\W\d]+\.?, (?=\d\d?[ -][^\W\d])")
_NAMED_ZONE = re.compile(r" ?\[?\b(?P<name>[A-Z][a-z]+(?:/[A-Z][\w-]+){1,2})\]?$")
_YEAR_OR_NUMBERS = re.compile(r"(?:1[789]|2[01])\d\d|\d[-/.]\d\d?[-/.]\d|^\d{9}")
# "March 2026" may be the name of an issue, and 1.2.10 a version.
_LABEL = re.compile(r"\D*\d{1,4}\D*|\d\d?(?:\.\d\d?){2}")

_ZONE_HOURS = {
    **{"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2},
    **{"EET": 2, "EEST": 3, "MSK": 3, "WAT": 1, "SAST": 2, "EAT": 3, "PKT": 5, "IST": 5.5, "SGT": 8},
    **{"HKT": 8, "JST": 9, "KST": 9, "AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "HST": -10},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_ZONE_NAMES = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}


def read_time(value: str | float | date, *, order: DateOrder | None = None) -> datetime:
    """The time in UTC. One with no zone is taken to be in UTC. Raises `ValueError` with the cause."""
    spelled = " ".join(str(value).split())
    if len(spelled) > _LONGEST_DATE:
        raise ValueError("is too long to be a date")
    spelled, zone = _split_zone(spelled)
    time = _parse(spelled, order)
    if not EARLIEST_YEAR <= time.year <= LATEST_YEAR:
        raise ValueError(f"is in the year {time.year}, outside {EARLIEST_YEAR} to {LATEST_YEAR}")
    return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)


def is_date(value: object) -> bool:
    """Whether the value is a whole date, though it may need `order` to be read."""
    spelled = str(value)
    if len(spelled) > _LONGEST_DATE or not _YEAR_OR_NUMBERS.search(spelled) or _LABEL.fullmatch(spelled):
        return False
    for order in get_args(DateOrder):
        with suppress(ValueError):
            return bool(read_time(spelled, order=order))
    return False


def _split_zone(spelled: str) -> tuple[str, tzinfo]:
    """Takes off a zone such as Europe/London."""
    if named := _NAMED_ZONE.search(spelled):
        with suppress(KeyError, ValueError, OSError):
            return spelled[: named.start()], ZoneInfo(named["name"])
    return spelled, UTC


def _parse(spelled: str, order: DateOrder | None) -> datetime:
    if _NUMBER.fullmatch(spelled) and not _COMPACT.fullmatch(spelled):
        return _from_epoch(spelled)
    if "-" in spelled:
        with suppress(ValueError):
            return datetime.fromisoformat(spelled)
    spelled = _WEEKDAY.sub("", _REMARK.sub("", _BEFORE_OFFSET.sub(" ", spelled)))
    day_first = _is_day_first(spelled, order)
    try:
        # dateutil fills what is missing from its default, so two defaults show whether anything was.
        first, second = (
            parser.parse(spelled, default=default, dayfirst=day_first, tzinfos=_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 1))  # noqa: DTZ001
        )
        first.utcoffset()
    except (ValueError, ArithmeticError):
        raise ValueError(
            "is not a date in a known spelling or zone; write it as 2026-03-01T09:30:00Z"
        ) from None
    if first != second:
        raise ValueError("lacks its year or month")
    return first


def _from_epoch(spelled: str) -> datetime:
    number = _EPOCH_TIME.fullmatch(spelled)
    if not number or len(number["whole"]) not in _TICKS_A_SECOND:
        raise ValueError("is a number, but neither epoch seconds or milliseconds nor a date such as 20260301")
    return _EPOCH + timedelta(seconds=float(spelled) / _TICKS_A_SECOND[len(number["whole"])])


def _is_day_first(spelled: str, order: DateOrder | None) -> bool:
    numeric = _YEAR_LAST.search(spelled)
    if not numeric:
        return False
    if order:
        return order == "dmy"
    first, separator, second = int(numeric[1]), numeric[2], int(numeric[3])
    # Where dates are written with full stops, the day comes first.
    if separator != "." and first != second and max(first, second) <= 12:
        raise ValueError("may have its day or its month first; say which with --date-order dmy or mdy")
    return separator == "." or first > 12


def _zone(name: str | None, offset: int | None) -> int | ZoneInfo | None:
    if name is None or offset is not None:
        return offset
    if name in _ZONE_NAMES:
        return ZoneInfo(_ZONE_NAMES[name])
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return int(_ZONE_HOURS[name] * 3600)
