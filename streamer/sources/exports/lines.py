"""The lines, paragraphs and date lines of an export."""

import re
from collections.abc import Iterable, Sequence

from schemas.dates import is_date
from schemas.errors import UnusableArticleError

Fields = dict[str, str | None]


def whole_line(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"^[^\S\n]*+(?:{pattern})[^\S\n]*+$", re.MULTILINE)


RULE = re.compile(r"^[^\S\n]*+[-=_*#~]{3,}+[^\S\n]*+$|\f", re.MULTILINE)
# What each article has once, so that several of one kind betray several articles.
BYLINE = re.compile(r"By [A-Z]|BY [A-Z]")
# "March 14, 2026 Saturday 9:30 AM GMT, Late Edition"
_DATE_LINE = re.compile(
    r"(?P<day>[A-Z][a-z]+\.? \d\d?, \d{4}|\d\d? [A-Z][a-z]+ \d{4})(?:,? [A-Z][a-z]{2,5}day)?,?"
    r"(?P<time> \d\d?:\d\d(?: [AP]M)?(?: [A-Z]{2,4}\b)?)?"
)
LONGEST_DATE_LINE = 80
HEAD_LINES = 6
LENGTH_LINE = whole_line(r"(?i:length: |wc\s+)?[\d,]+ words")


def refusal(cause: str) -> UnusableArticleError:
    advice = "export them as CSV, .xlsx or JSON, or save each as a file of its own"
    return UnusableArticleError("many_articles", f"it {cause}; {advice}")


def paragraphs_of(document: str) -> list[str]:
    """Where no line is empty, each line is one."""
    document = RULE.sub("", document).strip()
    parts = re.split(r"\n\s*\n", document) if re.search(r"\n\s*\n", document) else document.split("\n")
    return [part.strip() for part in parts if part.strip()]


def lines_of(paragraphs: Iterable[str]) -> list[str]:
    return [line.strip() for paragraph in paragraphs for line in paragraph.split("\n") if line.strip()]


def date_in(line: str) -> str | None:
    """The date on a line that has little else."""
    line = line.strip()
    if len(line) > LONGEST_DATE_LINE:
        return None
    if (start := _DATE_LINE.match(line)) and not line.endswith("."):
        return next(filter(is_date, (start["day"] + (start["time"] or ""), start["day"])), None)
    return line if is_date(line) else None


def first_date(lines: Sequence[str]) -> int | None:
    return next((index for index, line in enumerate(lines) if date_in(line)), None)


def article_fields(title: str, body: Iterable[str], source: str | None, date_line: str) -> Fields:
    # Archives wrap their lines at a fixed width.
    text = "\n\n".join(" ".join(paragraph.split()) for paragraph in body)
    return {
        "title": " ".join(title.split()),
        "text": text,
        "source": source,
        "published": date_in(date_line),
    }
