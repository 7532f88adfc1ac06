"""Checks the written tables against each other, and against public lists that newsrank doesn't ship.

    python recipe/check_knowledge.py FOLDER

The folder has vital-titles.csv.gz, vital-people.csv.gz and wikitrivia.csv.gz (a column `wikipedia`),
current-events.jsonl.gz (gold links), sec-tickers.csv.gz (`ticker`, `name`) and listings.csv.gz (`symbol`,
`name`, `country`). It prints what conflicts with them, and how much they confirm.
"""

import csv
import gzip
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from pipeline.identity.builtin import DATA, built_in, read_entries
from pipeline.identity.spelling import bare, key_of, organization_key
from pipeline.identity.tables import read_table

WRITTEN = sorted((DATA / "written").glob("*.txt"))


def rows(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def read_titles(folder):
    """Every title, and by the key of a name the titles that it has or that editors link it to."""
    names = ("vital-titles", "vital-people", "wikitrivia")
    titles = {row["wikipedia"].replace("_", " ") for name in names for row in rows(folder / f"{name}.csv.gz")}
    by_name = defaultdict(set)
    with gzip.open(folder / "current-events.jsonl.gz", "rt", encoding="utf-8") as lines:
        for report in map(json.loads, lines):
            for entity in report["entities"]:
                titles.add(title := entity["wikipedia"].replace("_", " "))
                for mention in entity["mentions"]:
                    by_name[key_of(bare(report["text"][mention["start"] : mention["end"]]))].add(title)
    for title in titles:
        by_name[organization_key(bare(title.partition(" (")[0]))].add(title)
    return titles, by_name


def check_titles(entries, folder, tally):
    titles, by_name = read_titles(folder)
    for entry in entries:
        if title := entry.links.get("wikipedia"):
            tally["titles"] += 1
            tally["titles confirmed"] += title in titles
            others = (
                by_name[key_of(bare(entry.name))] | by_name[organization_key(bare(title.partition(" (")[0]))]
            )
            if title not in titles and others:
                print(f"title: {entry.name} = {title}; listed: {' / '.join(sorted(others)[:3])}")


def check_tickers(entries, folder, tally):
    listed = {
        row["symbol"]: row["name"] for row in rows(folder / "listings.csv.gz") if row["delisted"] != "True"
    }
    american = {row["ticker"]: row["name"] for row in rows(folder / "sec-tickers.csv.gz")}
    for entry in entries:
        names = [key_of(bare(name)).replace("-", "") for name in (entry.name, *entry.aliases)]
        for ticker in entry.tickers:
            theirs = (listed if "." in ticker else american).get(ticker)
            is_confirmed = theirs and any(name[:4] in key_of(theirs).replace("-", "") for name in names)
            tally["tickers"] += 1
            tally["tickers confirmed"] += bool(is_confirmed)
            if not is_confirmed and (theirs or "." not in ticker):
                print(f"ticker: {entry.name} = {ticker}; listed: {theirs}")


def check_countries(entries, folder, tally):
    """A list gives the country of a firm's registration, which isn't always that of its head office."""
    listed = {row["symbol"]: key_of(row["country"]) for row in rows(folder / "listings.csv.gz")}
    for entry in entries:
        if theirs := entry.tickers and built_in().country_codes.get(listed.get(entry.tickers[0], "")):
            tally["countries"] += 1
            tally["countries confirmed"] += theirs == entry.country
            if theirs != entry.country:
                print(f"country: {entry.name} = {entry.country}; listed: {theirs}")


def check_each_other(entries):
    first = {}
    for path in WRITTEN:
        for entry in read_table(path.read_text(encoding="utf-8").splitlines()):
            for mark in filter(
                None, (entry.id, entry.links.get("wikipedia"), *(f"${each}" for each in entry.tickers))
            ):
                if first.setdefault(mark, entry) is not entry:
                    print(f"twice: {mark}: {first[mark].name} and {entry.name} in {path.name}")
                    break
    known = built_in().entries.values()
    names = {organization_key(bare(name)) for entry in known for name in (entry.name, *entry.aliases)}
    for owner in sorted({entry.owner for entry in entries if entry.owner}):
        if organization_key(bare(owner)) not in names:
            print(f"owner with no row: {owner}")


if __name__ == "__main__":
    written, counts = list(read_entries(WRITTEN).values()), Counter()
    check_each_other(written)
    check_titles(written, Path(sys.argv[1]), counts)
    check_tickers(written, Path(sys.argv[1]), counts)
    check_countries(built_in().entries.values(), Path(sys.argv[1]), counts)
    print(dict(counts), dict(Counter(entry.type for entry in written)))
