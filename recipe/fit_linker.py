"""Fits the linker's weights, and writes them to pipeline/identity/data/weights.json.

    python recipe/fit_linker.py dwie-train.jsonl.gz sel-train.jsonl.gz current-events.jsonl.gz

Each name that the model finds, and that has candidates, is an example: its answer is the candidate with the
gold's Wikipedia title, or else "unknown". Some features are rare in these files, so the weights are drawn
towards the values below, and not towards zero.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from pipeline import Ranker
from pipeline.gold_files import read_gold
from pipeline.identity import default_knowledge
from pipeline.identity.builtin import WEIGHTS, built_in
from pipeline.identity.identifying import Identifier
from pipeline.identity.linker import weigh_article
from pipeline.identity.spelling import key_of

START = {
    "how name": 3, "how alias": 2, "how abbreviation": 1.3, "how people": 2.5, "how national": 3,
    "how variant": 1.5, "how respelled": 1.5, "how trimmed": 1, "how short": 0.5, "how surname": -2.5,
    "fame": 1, "fame of a surname": 2, "one word for person": -1, "one word for organization": -0.5,
    "one word for place": 0, "one word for product": 0, "one word for event": 0, "country": 1, "town": -0.5,
    "person as organization": -3.5, "person as place": -6, "organization as person": -2,
    "organization as place": -3.5, "place as organization": -3, "place as person": -2.5,
    "vague as person": -1, "vague as organization": -1, "vague as place": -2, "vague as product": 0,
    "vague as event": -0.5, "other type, long name": 2.5, "abbreviation in lower case": -0.5,
    "short abbreviation in lower case": -6, "word in capitals": -2, "lower case": -2.5,
    "behind a namesake": -0.7, "outshone by a namesake": -1, "place as team": -1, "a given name": -4,
    "a team's short name, in sport": 3, "national at home": 3, "national abroad": -3,
    "national only abroad": -7.5, "surname at home": 2.5, "surname abroad": 0, "surname only abroad": -2,
    "abbreviation at home": 2.5, "abbreviation abroad": 0, "abbreviation only abroad": -2,
    "town at home": 3, "town abroad": 0, "town only abroad": -2, "name at home": 1.5, "name abroad": 0,
    "name only abroad": -1, "none at home": 3, "none abroad": 0, "none only abroad": -0.5,
    "its country beside it": 3, "another beside it": -4, "its region is named": 2, "on topic, short": 2,
    "off topic, short": -1.5, "on topic, full": 1, "off topic, full": -0.5, "a related name is there": 1.5,
    "a related name is there, of a place": 2.5, "a small town, and not its state": -2.5, "how postal": 2,
    "a leader's surname": 1, "a leader's surname after a title": 1, "its full name is there": 3,
    "The is part of it": 6, "nothing backs a common name": -7,
    "a state with a country's name, at home": 3, "letters that are its name": 1.2,
}  # fmt: skip
# The weight of the squared distance from those values, against the examples' summed loss. It is high
# because editors link only what has a page, which makes any obscure candidate look safe.
PULL = 25.0


def plain(title):
    return title.replace("_", " ").casefold()


def answer(named, gold, titles):
    """The right candidate's place, or one past the last for "unknown". `None` where the gold can't say."""
    spans = {(m.field, m.start, m.end) for m in named.entity.mentions if m.kind == "name"}
    entity = next(
        (e for e in gold.entities if any((m.field, m.start, m.end) in spans for m in e.mentions)), None
    )
    found = [plain(each.entry.links.get("wikipedia", "")) for each in named.name.shortlist.candidates]
    # Results give "French" to France and "Muslim" to Islam, where these files may have other pages.
    first = named.name.shortlist.candidates[0]
    if not entity or not found[0] or first.how == "people" or first.entry.type == "concept":
        return None
    if (title := plain(entity.wikipedia or "")) in found and title:
        return found.index(title)
    # A page that has since been renamed, or a link to a part of the subject: "Italy national football team".
    words = set(key_of(title).split("-"))
    is_near = any(words & set(key_of(each).split("-")) for each in found if each)
    is_a_namesake = title in titles or re.search(r"[(,]", title)
    return None if title and is_near and not is_a_namesake else len(found)


def examples(ranked):
    """Each is the features of its candidates, and the answer."""
    titles = {plain(entry.links.get("wikipedia", "")) for entry in built_in().entries.values()}
    for gold, analysis in ranked:
        identifier = Identifier(gold, analysis.entities, default_knowledge())
        for named in identifier.named.values():
            shortlist = named.name.shortlist
            is_asked = shortlist.candidates and not (identifier.in_full(named) or identifier.pinned(named))
            if is_asked and (right := answer(named, gold, titles)) is not None:
                evidence = weigh_article(shortlist, named.entity.mentions, identifier.context)
                pairs = zip(shortlist.candidates, evidence, strict=True)
                yield [each.features + more for each, more in pairs], right


def fit(found):
    columns = {name: column for column, name in enumerate(START)}
    cells, starts, answers, row = [], [], [], 0
    for candidates, right in found:
        starts.append(row)
        answers.append(row + right)
        cells += [
            (value, row + place, columns[name])
            for place, each in enumerate(candidates)
            for name, value in each
            if name in columns
        ]
        row += len(candidates) + 1
    values, rows, cols = zip(*cells, strict=True)
    features, start = (
        csr_array((values, (rows, cols)), shape=(row, len(columns))),
        np.array(list(START.values())),
    )
    sizes = np.diff([*starts, row])

    def loss(weights):
        scores = features @ weights
        totals = np.add.reduceat(np.exp(scores), starts)
        errors = np.exp(scores) / np.repeat(totals, sizes)
        errors[answers] -= 1
        moved = weights - start
        return np.log(totals).sum() - scores[
            answers
        ].sum() + PULL * moved @ moved, features.T @ errors + 2 * PULL * moved

    fitted = minimize(loss, start, jac=True, method="L-BFGS-B")
    print(f"{len(answers):,} examples; the loss fell from {loss(start)[0]:.0f} to {fitted.fun:.0f}")
    write(dict(zip(START, fitted.x.round(2).tolist(), strict=True)))


def write(weights):
    WEIGHTS.write_text(json.dumps(weights, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    model = Ranker().model
    articles = [article for path in sys.argv[1:] for article in read_gold(Path(path))]
    batches = (articles[start : start + 64] for start in range(0, len(articles), 64))
    fit(examples(pair for batch in batches for pair in zip(batch, model.analyze(batch), strict=True)))
