"""The article in a web page, without the menus and advertisements around it."""

import re
import warnings
from collections import Counter
from copy import deepcopy
from itertools import takewhile
from typing import Any

from schemas.errors import UnusableArticleError
from schemas.fields import fold_name
from streamer.sources.page_metadata import site_name, stated_time

# Importing trafilatura would ask for a package that only its own downloader uses.
warnings.filterwarnings("ignore", message="SOCKS support in urllib3")

# For a page whose metadata has no date. The wider search would settle for a copyright year.
_DATE_OPTIONS = {
    "extensive_search": False,
    "original_date": True,
    "deferred_url_extractor": True,
    "outputformat": "%Y-%m-%dT%H:%M:%S%z",
}
_SHORTEST_PARAGRAPH = 40
_MOST_PARTS = 200
_MOST_MASTHEADS = 5
_BESIDE_THE_BODY = re.compile(
    "author|bio|comment|consent|cookie|foot|newsletter|paywall|promo|recommend|related|sidebar|subscri|widget",
    re.IGNORECASE,
)
_NUMBERS = re.compile(r"\d+")


def parse_page(html: bytes | str) -> Any:
    """Raises `UnusableArticleError`."""
    from trafilatura import load_html

    page = load_html(html)
    if page is None:
        raise UnusableArticleError("empty", "no article was found in the page")
    return page


def read_page(page: Any) -> dict[str, str | None]:
    """The fields of the article in a parsed page, which this changes. Raises `UnusableArticleError`."""
    published, heading = stated_time(page), _drop_masthead(page)
    found = _extract(page)
    if _join_missing_parts(page, found.text):
        found = max(found, _extract(page), key=lambda each: len(each.text))
    is_site_name = fold_name(found.title or "") in ("", fold_name(found.sitename))
    title = heading if heading and is_site_name else found.title
    paragraphs = [line for line in found.text.splitlines() if line.strip()]
    if paragraphs[0] in (title, heading):
        del paragraphs[0]
    return {
        "title": title,
        "text": "\n\n".join(paragraphs),
        "url": found.url,
        "source": found.sitename,
        "published": published or found.date,
    }


def _extract(page: Any) -> Any:
    import trafilatura
    from trafilatura.settings import Document

    found = trafilatura.bare_extraction(
        deepcopy(page), with_metadata=True, include_comments=False, date_extraction_params=dict(_DATE_OPTIONS)
    )
    if not isinstance(found, Document) or not found.text:
        raise UnusableArticleError("empty", "no article was found in the page")
    return found


def _drop_masthead(page: Any) -> str | None:
    """Many sites keep the <h1> for their own name. Gives the heading of the article itself."""
    site = fold_name(site_name(page))
    inner = page.xpath("(//article|//main)//*[self::h1 or self::h2][not(ancestor::aside)]")
    inner = [heading for heading in inner if fold_name(heading.text_content()) not in ("", site)]
    stated = fold_name(page.findtext(".//title") or "")
    own = next((h for h in inner if fold_name(h.text_content()) in stated), inner[0] if inner else None)
    own_words = "" if own is None else fold_name(own.text_content())
    # Most of the <title> is the headline, and the rest may be the site's name.
    is_own_the_title = own_words in stated and len(own_words) > len(stated) / 2
    for heading in page.xpath("//h1")[:_MOST_MASTHEADS]:
        words = fold_name(heading.text_content())
        links_home = bool(heading.xpath(".//a[@href='/' or @rel='home']|ancestor::a[@href='/']"))
        if words == site or links_home or (is_own_the_title and heading not in inner):
            heading.drop_tree()
            if own is not None and not page.xpath("//h1"):
                own.tag = "h1"
    return None if own is None else " ".join(own.text_content().split())


def _join_missing_parts(page: Any, text: str) -> bool:
    """trafilatura may stop after the first container of paragraphs, where advertisements part a body.

    If a part is missing from its text, this makes one container of all the parts, and says so.
    """
    parts, found = _parts_of_body(page)[:_MOST_PARTS], "".join(text.split())
    is_found = [any("".join(paragraph.split()) in found for paragraph in _prose_in(part)) for part in parts]
    if all(is_found) or not any(is_found):
        return False
    contents = [child for part in parts if set(parts).isdisjoint(part.iterancestors()) for child in part]
    parts[is_found.index(True)].extend(contents)
    return True


def _parts_of_body(page: Any) -> list[Any]:
    """The kind of container that has the most prose, and others in its <article> that read as a body."""
    containers = list(
        filter(_prose_in, page.xpath("//*[self::div or self::section][p][not(ancestor::aside)]"))
    )
    prose: Counter[tuple[Any, str]] = Counter()
    for container in containers:
        prose[_kind_of(container)] += sum(map(len, _prose_in(container)))
    if not prose:
        return []
    [(best, _)] = prose.most_common(1)
    return [
        container
        for container in containers
        if (kind := _kind_of(container))[0] is best[0]
        and ((kind == best and kind[1]) or (kind[0] is not None and _is_more_of_the_body(container)))
    ]


def _kind_of(container: Any) -> tuple[Any, str]:
    return next(container.iterancestors("article"), None), _NUMBERS.sub("", container.get("class", ""))


def _is_more_of_the_body(container: Any) -> bool:
    inside = takewhile(lambda element: element.tag != "article", (container, *container.iterancestors()))
    names = " ".join(f"{element.tag} {element.get('class')} {element.get('id')}" for element in inside)
    full = [text for text in _prose_in(container) if len(text) >= 2 * _SHORTEST_PARAGRAPH]
    is_running = len(full) > 1 and all(text.rstrip().endswith((".", '"', "”", "’")) for text in full)
    return is_running and not _BESIDE_THE_BODY.search(names)


def _prose_in(container: Any) -> list[str]:
    paragraphs = (paragraph.text_content() for paragraph in container.findall("p"))
    return [paragraph for paragraph in paragraphs if len(paragraph) >= _SHORTEST_PARAGRAPH]
