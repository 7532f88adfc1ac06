"""An entity's links, as the page shows them."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

# Each kind's wording and address.
_KINDS = {
    "ticker": ("Ticker {}", None),
    "isin": ("ISIN {}", None),
    "country": ("Country {}", None),
    "wikipedia": ("Wikipedia", "https://en.wikipedia.org/wiki/{}"),
    "wikidata": ("Wikidata", "https://www.wikidata.org/wiki/{}"),
    "geonames": ("GeoNames", "https://www.geonames.org/{}"),
    "cik": ("SEC filings", "https://www.sec.gov/edgar/browse/?CIK={}"),
}


class Reference(NamedTuple):
    label: str
    address: str | None


def references(links: Mapping[str, str]) -> list[Reference]:
    return [
        Reference(label.format(value), address and address.format(quote(value.replace(" ", "_"), safe="")))
        for kind, (label, address) in _KINDS.items()
        if (value := links.get(kind))
    ]
