"""The outlet's name that aggregators and web pages put after a headline."""

import re
from importlib.resources import files

from schemas.fields import fold_name

_AFTER_HEADLINE = re.compile(r"(?P<headline>.*\S)\s+[-|–—]\s+(?P<outlet>\S.{0,60})", re.DOTALL)
_HOST = re.compile(r"https?://([^/?#]+)", re.IGNORECASE)
_DOMAIN = re.compile(r"(?:[\w-]+\.)+(?:com|org|net|gov|edu|info|news|[a-z]{2})")
# Two to five capitalised words, which end as newspapers' names do.
_MASTHEAD = re.compile(
    r"(?:[A-Z][\w.'’&-]*\s){1,4}(?:Advertiser|Chronicle|Courier|Daily|Dispatch|Echo|Enquirer|Examiner|Express"
    r"|Gazette|Globe|Herald|Inquirer|Journal|Ledger|Magazine|Mail|Monitor|News|Newswire|Observer|Post|Press"
    r"|Register|Sentinel|Standard|Star|Sun|Telegraph|Times|Today|Tribune|Wire)"
)
_KINDS_OF_NEWS = re.compile(r"(?:Breaking|Business|Good|Bad|Latest|Live|Local|Top|World) News")
_LISTED = files("schemas").joinpath("outlets.txt").read_text(encoding="utf-8").splitlines()
_OUTLETS = frozenset(fold_name(line) for line in _LISTED if not line.startswith("#"))
_GOOGLE_NEWS = "news.google.com"
_GOOGLE_LINKS = re.compile(rf"\s*(?:<ol>\s*<li>\s*)?<a href=\"https?://{re.escape(_GOOGLE_NEWS)}/")


def is_outlet(name: str) -> bool:
    """Whether the name alone shows it."""
    if _MASTHEAD.fullmatch(name):
        return not _KINDS_OF_NEWS.fullmatch(name)
    return (fold_name(name) in _OUTLETS and name[-1].isalnum()) or bool(_DOMAIN.fullmatch(name))


def is_google_news(url: str | None) -> bool:
    return _host(url) == _GOOGLE_NEWS


def outlet_of(title: str, url: str | None, source: str | None) -> str | None:
    """The source, or where there is none or only an aggregator, the outlet that follows the headline."""
    if source and not _is_aggregator(source):
        return source
    parts = _AFTER_HEADLINE.fullmatch(title)
    if not parts:
        return source
    outlet = parts["outlet"].strip()
    is_the_site = fold_name(outlet).removeprefix("the") in {
        fold_name(label).removeprefix("the") for label in _host(url).split(".")[:-1]
    }
    return outlet if source or is_google_news(url) or is_the_site or is_outlet(outlet) else source


def without_outlet(title: str, outlet: str | None) -> str:
    while outlet and title.endswith(suffix := f" - {outlet}") and title.removesuffix(suffix).strip():
        title = title.removesuffix(suffix)
    return title


def is_list_of_links(description: str, text: str, headline: str, outlet: str | None) -> bool:
    """Google News describes an item by its own headline again, or by those of other outlets."""
    return bool(_GOOGLE_LINKS.match(description)) or fold_name(text) == fold_name(f"{headline} {outlet}")


def _is_aggregator(source: str) -> bool:
    return source.endswith("Google News") or source == _GOOGLE_NEWS


def _host(url: str | None) -> str:
    host = _HOST.match(url or "")
    return host[1].lower() if host else ""
