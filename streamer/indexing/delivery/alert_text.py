"""Alerts in words, for a chat or an e-mail."""

from collections.abc import Sequence
from urllib.parse import quote

from schemas.alert import Alert
from schemas.ranked import tone_label

_REASONS = {"development": "Development", "correction": "Correction"}
_TONES = {"bad": "bad news", "good": "good news"}
_LONGEST_SUBJECT = 200
_KEPT_IN_URL = "%/:?#&=+,;()!$'*"


def defused(words: str) -> str:
    """A zero-width space keeps `@channel` in a headline from calling everyone, and `[a](b)` from linking."""
    return words.replace("@", "@\u200b").replace("](", "]\u200b(")


def describe(alert: Alert) -> str:
    tags = filter(None, [_TONES.get(tone_label(alert.tone) or ""), *alert.events])
    remarks = " · ".join(filter(None, [alert.source, ", ".join(tags)]))
    words = f"{_headline(alert)}{f' ({remarks})' if remarks else ''}\n“{alert.sentence}”"
    harmless = defused(words)
    return f"{harmless}\n{quote(alert.url, safe=_KEPT_IN_URL)}" if alert.url else harmless


def body(alerts: Sequence[Alert]) -> str:
    return "\n\n".join(map(describe, alerts))


def subject(alerts: Sequence[Alert]) -> str:
    names = ", ".join(dict.fromkeys(alert.name for alert in alerts))
    line = _headline(alerts[0]) if len(alerts) == 1 else f"{len(alerts)} alerts: {names}"
    return " ".join(line.split())[:_LONGEST_SUBJECT]


def _headline(alert: Alert) -> str:
    reason = f"{_REASONS[alert.reason]}, " if alert.reason in _REASONS else ""
    return f"{reason}{alert.name}: {' '.join(alert.title.split()) or 'untitled'}"
