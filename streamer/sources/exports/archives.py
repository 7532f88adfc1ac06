"""The text exports of LexisNexis and Factiva."""

import re
from collections.abc import Callable, Iterable, Sequence

from streamer.sources.exports.lines import (
    BYLINE,
    HEAD_LINES,
    LENGTH_LINE,
    Fields,
    article_fields,
    date_in,
    first_date,
    lines_of,
    paragraphs_of,
    refusal,
    whole_line,
)

_NEXIS_START = whole_line(r"(?:FOCUS - )?\d+ of \d+ DOCUMENTS?")
_NEXIS_END = whole_line("End of Document")
_FACTIVA_END = whole_line(r"(?:AN\s+)?Document (?P<id>[A-Za-z0-9]{5,12}\d{8}[a-z0-9]{5,12})")
_NEXIS_LABEL = re.compile(
    r"(?i:byline|section|length|dateline|highlight|load-date|language|publication-type|graphic|journal-code"
    r"|document-type|url|subject|organization|industry|person|geographic|company|ticker|correction-date):"
)
_NEXIS_TRAILER = re.compile(
    r"LOAD-DATE:|Load-Date:|LANGUAGE:|GRAPHIC:|PUBLICATION-TYPE:|(?:Classification|Graphic)$|Copyright \d{4} "
)
_COPYRIGHT = re.compile(r"(?i:copyright|\(c\)|©)")


def split_archive(content: str) -> list[Fields] | None:
    """`None` if it is from neither. Raises `UnusableArticleError`."""
    if _NEXIS_START.search(content):
        return _read_each(_read_nexis, _NEXIS_START.split(content)[1:])
    if _NEXIS_END.search(content) and whole_line("Body").search(content):
        return _read_each(_read_nexis_uni, _NEXIS_END.split(content))
    if _FACTIVA_END.search(content):
        *parts, rest = _FACTIVA_END.split(content)
        articles = _read_each(_read_factiva, parts[::2])
        if len(articles) != len(parts[1::2]) or LENGTH_LINE.search(rest):
            raise refusal("is a Factiva export that is cut off")
        return [fields | {"id": given} for fields, given in zip(articles, parts[1::2], strict=True)]
    return None


def _read_each(read: Callable[[list[str]], Fields | None], documents: Iterable[str]) -> list[Fields]:
    articles = [read(paragraphs_of(document)) for document in documents if document.strip()]
    if None in articles:
        raise refusal(
            f"is an archive's export whose article {articles.index(None) + 1} has an unknown layout"
        )
    return [fields for fields in articles if fields]


def _until_trailer(paragraphs: Sequence[str]) -> Sequence[str]:
    return paragraphs[: next((i for i, part in enumerate(paragraphs) if _NEXIS_TRAILER.match(part)), None)]


def _read_nexis(paragraphs: list[str]) -> Fields | None:
    """The outlet, the date, the headline, labelled lines, the body, and more labelled lines."""
    dated = first_date([paragraph.split("\n")[0] for paragraph in paragraphs[:HEAD_LINES]])
    if dated is None:
        return None
    rest = paragraphs[dated + 1 :]
    labelled = [index for index, part in enumerate(_until_trailer(rest)[:10]) if _NEXIS_LABEL.match(part)]
    head, body = (rest[: labelled[0]], rest[labelled[-1] + 1 :]) if labelled else (rest[:1], rest[1:])
    outlets = [line for line in lines_of(paragraphs[:dated]) if not _COPYRIGHT.match(line)]
    title = head[-1].removeprefix("HEADLINE:") if head else ""
    body = [part.removeprefix("BODY:") for part in _until_trailer(body) if part != "BODY:"]
    return article_fields(title, body, outlets[0] if outlets else None, paragraphs[dated].split("\n")[0])


def _read_nexis_uni(paragraphs: list[str]) -> Fields | None:
    """The headline, the outlet, the date, labelled lines, "Body", the body, and more labelled lines."""
    parts = whole_line("Body").split("\n\n".join(paragraphs), maxsplit=1)
    head = lines_of(parts[:1])
    # The first article may follow a cover page, whose list has dates too.
    last = max((index for index, line in enumerate(head) if date_in(line)), default=0)
    if len(parts) < 2 or last < 2:
        return None
    return article_fields(head[last - 2], _until_trailer(paragraphs_of(parts[1])), head[last - 1], head[last])


def _read_factiva(paragraphs: list[str]) -> Fields | None:
    """The headline, a byline, the length, the date, a time, the outlet, codes, a copyright, the body."""
    lines = [
        re.sub(r"^(?:SE|HD|BY|WC|PD|ET|SN|SC|LA|CY|LP|TD)(?:\s+|$)", "", line)
        for line in lines_of(paragraphs)
    ]
    lines = list(filter(None, lines))
    length = next((index for index, line in enumerate(lines) if LENGTH_LINE.match(line)), 0)
    if not length or len(lines) < length + 3 or not date_in(lines[length + 1]):
        return None
    day, *rest = lines[length + 1 :]
    day += f" {rest.pop(0)}" if re.match(r"\d\d?:\d\d", rest[0]) else ""
    notice = next((index for index, line in enumerate(rest[:10]) if _COPYRIGHT.search(line)), None)
    if notice is None:
        return None
    title = max(lines[max(0, length - 3) : length], key=lambda line: 0 if BYLINE.match(line) else len(line))
    return article_fields(title, rest[notice + 1 :], rest[0], day)
