"""Times, counts and relations, in words."""

from datetime import UTC, datetime, timedelta

_UNITS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
# As the head and as the tail would put it.
_RELATIONS = {
    "leads": ("Leads", "Led by"),
    "affiliated_with": ("Affiliated with", "Affiliates"),
    "citizen_of": ("Citizen of", "Citizens"),
    "based_in": ("Based in", "Based here"),
    "located_in": ("Located in", "Contains"),
    "part_of": ("Part of", "Includes"),
    "relative_of": ("Relative of", "Relative of"),
}
KINDS = {"new": "New story", "development": "Development", "rehash": "Rehash"}
_PLURALS = {"story": "stories", "copy": "copies", "entity": "entities", "person": "people"}


def day(time: datetime) -> str:
    time = time.astimezone(UTC)
    return f"{time.day} {time:%b %Y}"


def days(first: datetime, last: datetime) -> str:
    """`2 to 10 Mar 2026`: what the two days share is said once."""
    start, end = day(first).split(), day(last).split()
    while start and start[-1] == end[len(start) - 1]:
        start.pop()
    return f"{' '.join(start)} to {day(last)}" if start else day(last)


def moment(time: datetime) -> str:
    """Midnight is left out: it stands for a date that came with no time."""
    return f"{day(time)}, {time.astimezone(UTC):%H:%M}".removesuffix(", 00:00")


def plural(noun: str) -> str:
    return _PLURALS.get(noun, f"{noun}s")


def counted(count: float, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def duration(length: timedelta) -> str:
    """To follow "the" or "per": `hour`, `36 hours`, `3 days`, `week`."""
    if length == timedelta(weeks=1):
        return "week"
    seconds = round(length.total_seconds())
    unit, size = next(item for item in _UNITS.items() if seconds % item[1] == 0 or seconds > 5 * item[1])
    count = round(seconds / size)
    return unit if count == 1 else counted(count, unit)


def relation(type: str, role: str = "head") -> str:
    """A model of the user's may have other types."""
    spelled = type.replace("_", " ").capitalize()
    return _RELATIONS.get(type, (spelled, f"{spelled} (reverse)"))[role == "tail"]
