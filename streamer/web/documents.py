"""The brief as a document of its own: HTML, Markdown, or plain text for a chat."""

import re
from collections.abc import Callable, Iterator
from importlib.resources import files
from urllib.parse import quote

from markupsafe import Markup

from schemas.ranked import tone_label
from streamer.terminal import plain
from streamer.views.brief import Brief, Item
from streamer.views.portfolio import Position
from streamer.views.timeline import TICK
from streamer.web import wording
from streamer.web.rendering import is_web_address, templates

_STYLES = ("base.css", "parts.css", "desk.css")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>#|~$]|&(?=#?\w+;)")
_KEPT_IN_URL = "%/:?#&=+,;!$'"


def title_of(brief: Brief) -> str:
    return f"Brief, {wording.days(brief.since, brief.until - TICK)}"


def to_html(brief: Brief) -> str:
    """One file, which loads nothing and runs nothing."""
    styles = "\n".join((files(__package__) / "static" / name).read_text(encoding="utf-8") for name in _STYLES)
    values = {"brief": brief, "title": title_of(brief), "last": brief.until - TICK, "styles": Markup(styles)}
    return templates.get_template("brief_file.html").render(values)


def to_markdown(brief: Brief) -> str:
    def text(words: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", plain(words))

    def item(item: Item) -> str:
        title = text(item.title or "Untitled")
        title = f"[{title}]({_address(item)})" if _address(item) else title
        line = f"- **{text(_labels(item))}:** {title} ({text(_origin(item))})"
        return "\n  > ".join(filter(None, [line, text(_quoted(item))]))

    return "\n\n".join(_blocks(brief, text, item, mark="#")) + "\n"


def to_text(brief: Brief) -> list[str]:
    """In paragraphs, between which a long brief may be cut into messages."""

    def item(item: Item) -> str:
        lines = [f"{_labels(item)}: {item.title or 'Untitled'} ({_origin(item)})", _quoted(item)]
        return "\n".join(filter(None, [*map(plain, lines), _address(item)]))

    return list(_blocks(brief, plain, item, mark=""))


def _blocks(
    brief: Brief, text: Callable[[str], str], item: Callable[[Item], str], *, mark: str
) -> Iterator[str]:
    yield f"{mark} {title_of(brief)}".strip()
    period = f"{wording.moment(brief.since)} to {wording.moment(brief.until - TICK)} UTC"
    yield text(f"Watchlists: {', '.join(brief.watchlists)}. {period}.")
    yield from (f"Needs attention: {text(trouble)}." for trouble in brief.attention)
    for section in brief.sections:
        yield f"{mark * 2} {text(_name(section))}".strip()
        yield text(_summary(section))
        yield from map(item, section.items)
        if section.has_more:
            yield "It has more news than is listed here."
    others = {"Only in passing": brief.mentioned, "Quiet": brief.quiet, "Never matched": brief.unmatched}
    for heading, positions in others.items():
        if positions:
            yield f"{mark * 2} {heading}".strip()
            yield text(", ".join(map(_name, positions)))


def _name(position: Position) -> str:
    if position.near:
        return f"{position.name} (perhaps {position.near[0].name})"
    return f"{position.name} ({position.ticker})" if position.ticker else position.name


def _summary(position: Position) -> str:
    news = position.news
    tones = "".join(f", {news.tones[tone]:,} {tone}" for tone in ("bad", "good") if tone in news.tones)
    articles = wording.counted(news.articles, "article")
    return f"{articles}{tones}; {position.articles_before:,} in the period before."


def _labels(item: Item) -> str:
    tone = tone_label(item.tone)
    news = [f"{tone} news"] * (tone in ("bad", "good"))
    return ", ".join([wording.KINDS[item.kind], *["in passing"] * (not item.main), *news, *item.events])


def _quoted(item: Item) -> str:
    """Nothing, where the headline says it all."""
    if item.sentence == item.title:
        return ""
    return item.sentence if item.sentence.startswith(("“", '"')) else f"“{item.sentence}”"


def _origin(item: Item) -> str:
    return ", ".join(filter(None, [item.source, wording.day(item.time)]))


def _address(item: Item) -> str:
    return quote(item.url, safe=_KEPT_IN_URL) if item.url and is_web_address(item.url) else ""
