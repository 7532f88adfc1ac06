"""Tells a text file of many articles from one of a single article, and splits it."""

import re

from schemas.article import MAX_LENGTHS
from schemas.fields import ARTICLE_FIELDS, SUMMARY_NAMES, fold_name, known_fields
from streamer.sources.exports.archives import split_archive
from streamer.sources.exports.lines import (
    BYLINE,
    HEAD_LINES,
    LENGTH_LINE,
    LONGEST_DATE_LINE,
    RULE,
    Fields,
    article_fields,
    date_in,
    first_date,
    lines_of,
    paragraphs_of,
    refusal,
    whole_line,
)

_NUMBERED = whole_line(r"(?i:(?:document|article|story|item) \d+ of \d+)")
_TITLE_LABEL = re.compile(r"^(?=(?i:title|headline):[^\S\n]*\S)", re.MULTILINE)
# Wire reports part their own sections with ___.
_LONG_RULE = re.compile(r"^[^\S\n]*+[-=_*#~]{4,}+[^\S\n]*+$|\f|^---$", re.MULTILINE)
# An article has each of these once, so several of one kind betray several articles.
_ONCE_AN_ARTICLE = whole_line(r"(?i:byline|load-date|publication date|published|date|headline): .{3,100}")
_LABELLED = re.compile(r"(?P<label>[A-Za-z][A-Za-z /-]{1,30}):(?:\s+(?P<value>.*)|$)")
# ProQuest's labels, as `fold_name` spells them. Some end the body, and mean nothing more.
_ARCHIVE_LABELS = {"publicationtitle": "source", "documenturl": "url", "proquestdocumentid": "id"}
_LABELS_AFTER_BODY = ("subject", "credit", "location", "people", "companyorganization")
# "Aldwick Courier | 14 March 2026"
_BETWEEN_PIECES = re.compile(r" [|·•–—-] ")
_LONGEST_HEADLINE = 200
_LONGEST_NOTICE = 500


def split_text(content: str) -> list[Fields] | None:
    """The articles of an export, or `None` for a single plain article. Raises `UnusableArticleError`."""
    content = content.replace("\ufeff", "").replace("\xa0", " ")
    if articles := split_archive(content):
        return articles
    for start in (_NUMBERED, RULE, _TITLE_LABEL):
        before, *blocks = start.split(content)
        blocks = [block for block in (before, *blocks) if block.strip()]
        if len(blocks) > 1 and (articles := _read_blocks(blocks)):
            return articles
    _check_single(content[: MAX_LENGTHS["text"]])
    return None


def _read_blocks(blocks: list[str]) -> list[Fields] | None:
    """Articles with labelled lines, or a headline above a date. A cover or a notice may be beside them."""
    read = [_read_labelled(paragraphs) or read_dated(paragraphs) for paragraphs in map(paragraphs_of, blocks)]
    articles = [fields for fields in read if fields]
    if len(articles) < 2:
        return None
    shortest = min(len(block) for block, fields in zip(blocks, read, strict=True) if fields)
    for index, (block, fields) in enumerate(zip(blocks, read, strict=True)):
        if not fields and (0 < index < len(blocks) - 1 or len(block) > max(_LONGEST_NOTICE, shortest)):
            raise refusal(f"holds several articles, and its part {index + 1} has an unknown layout")
    return articles


def _read_labelled(paragraphs: list[str]) -> Fields | None:
    """Lines such as `Title: …` and `Full text: …`, as from ProQuest and from people's own scripts."""
    fields: dict[str, str] = {}
    body: list[str] = []
    is_in_body = has_body_label = False
    for line in "\n\n".join(paragraphs).split("\n"):
        label, value = _label_of(line)
        if label == "text":
            body, is_in_body, has_body_label = [value], True, True
        elif label and (label != "unknown" or not is_in_body):
            fields.setdefault(label, value)
            is_in_body = False
        elif is_in_body or (line.strip() and not has_body_label):
            body.append(line)
            is_in_body = True
    text = "\n".join(body).strip() or fields.get("summary")
    if not fields.get("title") or not text:
        return None
    return {name: fields.get(name) for name in ARTICLE_FIELDS} | {"text": text}


def _label_of(line: str) -> tuple[str | None, str]:
    """The field that a line starts, and its value. In a body, an `unknown` label is only a speaker's name."""
    labelled = _LABELLED.match(line.strip())
    if not labelled:
        return None, line
    name, value = fold_name(labelled["label"]), labelled["value"] or ""
    if name in SUMMARY_NAMES:
        return "summary", value
    otherwise = "other" if name in _LABELS_AFTER_BODY else "unknown"
    return _ARCHIVE_LABELS.get(name) or next(iter(known_fields([name], ARTICLE_FIELDS)), otherwise), value


def read_dated(paragraphs: list[str]) -> Fields | None:
    """A headline, then a date with perhaps an outlet and a byline beside it, then the body."""
    head: list[str] = []
    while paragraphs and len(head) < HEAD_LINES and all(map(_is_headline, lines_of(paragraphs[:1]))):
        head += lines_of([paragraphs.pop(0)])
    pieces = [piece.strip() for line in head[1:] for piece in _BETWEEN_PIECES.split(line)]
    dated = first_date(pieces)
    if dated is None or not paragraphs or date_in(head[0]):
        return None
    others = [piece for piece in pieces if piece != pieces[dated] and not BYLINE.match(piece)]
    return article_fields(head[0], paragraphs, others[0] if len(others) == 1 else None, pieces[dated])


def _is_headline(line: str) -> bool:
    return len(line) <= _LONGEST_HEADLINE and not line.rstrip("\"'”’").endswith((".", ",", ";", ":"))


def _check_single(content: str) -> None:
    lines = lines_of([content])
    labels = [line.partition(":")[0].lower() for line in lines if _ONCE_AN_ARTICLE.match(line)]
    # A headline, a date line just below it, and soon after a sentence.
    dated = sum(
        _is_headline(lines[index - 1])
        and not date_in(lines[index - 1])
        and not _is_headline(lines[index + 1])
        for index in range(1, len(lines) - 1)
        if any(map(date_in, _BETWEEN_PIECES.split(lines[index][: 2 * LONGEST_DATE_LINE])))
    )
    blocks = [lines_of([block]) for block in _LONG_RULE.split(content) if block.strip()]
    headed = sum(
        len(block) > 1 and _is_headline(block[0]) and not _is_headline(block[-1]) for block in blocks
    )
    count = max(
        len(LENGTH_LINE.findall(content)),
        len(_NUMBERED.findall(content)),
        *map(labels.count, set(labels)),
        dated,
        headed if headed > 2 and headed >= len(blocks) - 1 else 0,
    )
    if count > 1:
        raise refusal(f"seems to hold {count} articles, in a layout that is not known")
