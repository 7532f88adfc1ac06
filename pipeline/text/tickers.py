"""Finds the tickers that copy gives in brackets after a firm's name: "(NYSE: ABC)" and "(ABC.L)"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_EXCHANGE = (
    r"(?i:nyse|nasdaq|amex|cboe|otc|tsx|cse|neo|lse|lon|aim|asx|nzx|nse|bse|bom|hkex|hkse|hkg|sehk|sgx|tse|tyo"
    r"|twse|krx|kospi|kosdaq|sse|szse|jse|tase|tadawul|six|swx|euronext|epa|ams|xetra|etr|fra|fse|fwb|bit|bme"
    r"|omx|sto|ose|b3|bmv|ticker|symbol)[\w .-]{0,24}"
)
_SYMBOL = r"[A-Z0-9]{1,6}(?:[.-][A-Z]{1,2})?"
_BRACKET = re.compile(r"[(\[<]([^()\[\]<>]{3,120})[)\]>]")
_LISTING = re.compile(rf"\b(?P<exchange>{_EXCHANGE}?)\s?:\s?(?P<symbol>{_SYMBOL})(?=\s*(?:$|[,;/|&]|and\b))")
# Reuters' codes. A second letter or a digit tells them from "U.S" and "D.C", but for New York's "F.N".
_REUTERS_CODE = re.compile(r"(?P<symbol>(?:[A-Z0-9]{2,6}[a-z]?|[A-Z](?=\.N$)))\.(?P<exchange>[A-Z]{1,2})")


class Ticker(NamedTuple):
    """`start` and `end` hold the whole bracket. `exchange` is as written: "NYSE", or the "L" of "ABC.L"."""

    start: int
    end: int
    symbol: str
    exchange: str


def find_tickers(text: str) -> Iterator[Ticker]:
    """In order. A bracket may hold several."""
    for bracket in _BRACKET.finditer(text):
        inside = " ".join(bracket[1].split())
        if _LISTING.match(inside) or _LISTING.match(inside.partition(", ")[2]):
            found = list(_LISTING.finditer(inside))
        else:
            found = [code for part in inside.split(", ") if (code := _REUTERS_CODE.fullmatch(part))]
        for each in found:
            yield Ticker(*bracket.span(), each["symbol"], each["exchange"].strip())
