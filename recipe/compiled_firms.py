"""The rows that compile_knowledge.py makes of the members of stock indices."""

import re
from urllib.parse import unquote

from compiled_rows import WRITTEN, is_plain, row
from pytickersymbols import PyTickerSymbols
from wordfreq import zipf_frequency

from pipeline.identity.entries import name_key
from pipeline.identity.spelling import bare, key_of, organization_key

# By the end of a ticker. One with no end is American.
EXCHANGES = {
    "": "US", "AS": "NL", "BR": "BE", "DE": "DE", "HE": "FI", "L": "GB", "MC": "ES", "MI": "IT", "PA": "FR",
    "ST": "SE", "SW": "CH", "T": "JP",
}  # fmt: skip
# The package gives these another firm's ISIN, or a former one.
WRONG_ISINS = {"AIZ", "EXPE", "GL", "LAND.L", "SDR.L"}
LEGAL_FORM = re.compile(r",? (?:Inc\.?|plc|PLC|Corporation|AG|SE|N\.V\.|S\.A\.)$")


def index_members():
    """By their titles. Only those with an English Wikipedia page have been checked."""
    source, stocks = PyTickerSymbols(), {}
    for index in source.get_all_indices():
        for stock in source.get_stocks_by_index(index):
            url = stock.get("metadata", {}).get("wikipedia_url", "")
            if stock.get("symbol") and url.startswith("https://en.wikipedia.org/wiki/") and "#" not in url:
                title = unquote(url.partition("/wiki/")[2]).replace("_", " ")
                stocks.setdefault(title, stock | {"symbol": ticker_of(stock, index)})
    return stocks


def ticker_of(stock, index):
    """The SDAX's come without their exchange, and so would pass for American ones. Some are London's."""
    symbol = re.sub(r"\.([AB])$", r"-\1", stock["symbol"])
    if "DAX" in index and "." not in symbol:
        return "" if symbol.startswith("0") else f"{symbol}.DE"
    return symbol


def country_of(stock, codes):
    """The package's is often wrong, so outside the US it needs an ISIN to bear it out."""
    seat, suffix = stock.get("country") or "", stock["symbol"].partition(".")[2]
    stated = "US" if seat.endswith(", Georgia") else codes.get(seat.rpartition(", ")[2])
    if stated and (not suffix or any(isin.startswith(stated) for isin in stock.get("isins") or ())):
        return stated
    return EXCHANGES.get(suffix, "-")


def is_ambiguous(name):
    """A common word, or a few letters: Universal is seldom the tobacco firm, nor APA the oil firm."""
    return name.isalpha() and (zipf_frequency(name, "en") >= 3.5 or (name.isupper() and len(name) < 4))


def firms(known):
    """The members of twenty stock indices."""
    by_title = {
        entry.links.get("wikipedia"): entry for entry in WRITTEN.values() if entry.type == "organization"
    }
    by_ticker = {ticker: entry for entry in WRITTEN.values() for ticker in entry.tickers}
    by_name = {
        organization_key(name): entry
        for entry in WRITTEN.values()
        if entry.kind == "company"
        for name in (*entry.aliases, entry.name)
    }
    codes = {entry.name: entry.country for entry in known.values() if entry.kind == "country"}
    seen = set()
    for title, stock in index_members().items():
        name, symbol = re.sub(r" \(.*\)$", "", title), stock["symbol"]
        if not re.fullmatch(r"[A-Z0-9-]+(?:\.[A-Z]{1,2})?", symbol) or not is_plain(name.replace(",", "")):
            continue
        entry = by_title.get(title) or by_name.get(organization_key(name))
        if not entry and (listed := by_ticker.get(symbol)) and key_of(listed.name)[:4] == key_of(name)[:4]:
            entry = listed
        id = entry.id if entry else f"organization:{name_key(bare(name), 'organization')}"
        is_another = (entry.tickers and symbol not in entry.tickers) if entry else id in WRITTEN
        if is_another or not seen.isdisjoint((id, symbol)):
            continue
        seen.update((id, symbol))
        country = entry.country if entry else country_of(stock, codes)
        # A firm's former ISINs and its bonds' are listed too, so only a sole one of its country is sure.
        isins = [isin for isin in stock.get("isins") or () if country and isin.startswith(country)]
        isins = [] if symbol in WRONG_ISINS else isins
        shown = entry.name if entry else LEGAL_FORM.sub("", name)
        names = [shown, *([name] if organization_key(name) != organization_key(shown) else [])]
        if not entry and is_ambiguous(shown):
            names[0] += "?"
        cells = {"w": title != shown and title, "t": symbol, "isin": len(isins) == 1 and isins[0]}
        # Or the row of Merck KGaA would be joined to Merck's.
        if (key := id.partition(":")[2]) != name_key(bare(shown), "organization"):
            cells["id"] = key
        yield "company", country or "-", row(1.5, names, **cells)
