"""Joins model-labelled offsets to the articles that they belong to, which gives a gold file.

usage: join_labels.py LABELS ARTICLES [LABEL...] > GOLD

With labels named, the gold file claims only those.
"""

import gzip
import json
import random
import sys
from typing import Any

# Aggregators put the outlet after a headline, and the labelled articles have too few such.
_OUTLET_RATE = 0.07
_OUTLETS = "Reuters,AP News,Bloomberg,CNBC,BBC,NPR,Axios,Forbes,Politico,Yahoo Finance,Al Jazeera,Sky News"
_TOWNS = (
    "Boston,Dublin,Hindustan,Irish,Japan,Lagos,Los Angeles,New York,Straits,Sydney,Toronto,Financial,Daily"
)
_PAPERS = "Times,Post,Herald,Journal,Tribune,Star,Globe,News,Standard,Telegraph,Express,Guardian"


def read(path: str) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def add_outlet(article: dict[str, Any], draws: random.Random) -> None:
    paper = f"{draws.choice(_TOWNS.split(','))} {draws.choice(_PAPERS.split(','))}"
    outlet = draws.choice([paper, f"The {paper}", draws.choice(_OUTLETS.split(","))])
    article["title"] += draws.choice([" - ", " - ", " – "]) + outlet
    end = len(article["title"])
    mention = {"field": "title", "start": end - len(outlet.removeprefix("The ")), "end": end}
    article["entities"].append({"type": "organization", "tone": 0, "events": [], "mentions": [mention]})


def main(labels_path: str, articles_path: str, *claimed: str) -> None:
    articles = {article["id"]: article for article in read(articles_path)}
    draws = random.Random(0)
    for labels in read(labels_path):
        article = articles[labels["id"]]
        opening = article["text"][: labels.pop("characters")]
        labels["labels"] = claimed or labels["labels"]
        joined = {**labels, "title": article.get("title", ""), "text": opening}
        if "roles" in joined["labels"] and joined["title"] and draws.random() < _OUTLET_RATE:
            add_outlet(joined, draws)
        print(json.dumps(joined))


if __name__ == "__main__":
    main(*sys.argv[1:])
