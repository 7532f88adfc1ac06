"""Fits the weights that put an article in its story and say how new it is.

    newsrank rank recipe/labels/story-sequences.jsonl ecb-train.jsonl.gz recent.jsonl.gz > ranked.jsonl
    python recipe/fit_stories.py ecb-train.jsonl.gz ranked.jsonl [--folds 5]

Of the recent news, only the articles that labels/story-pairs.jsonl names are needed. With --folds, it writes
nothing, and scores each part of the data by weights that were fitted to the others.
"""

import argparse
import gzip
import json
import random
import zlib
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from pipeline.scoring.measures import MicroAverage
from schemas.ranked import RankedArticle
from schemas.sentences import split_sentences
from schemas.stored import DEVELOPMENT
from streamer.indexing.stories import judge
from streamer.indexing.stories.judge import Judge, Network, Verdict
from streamer.indexing.stories.likeness import EVIDENCE
from streamer.indexing.stories.tracker import Arrival, Tracker
from streamer.stores.keys import key_of

LABELS = Path(__file__).parent / "labels"
WEIGHTS = Path(judge.__file__).with_name("weights.json")
WEEK = timedelta(days=7)
NOW = datetime.now(UTC)
# How often each source goes through the tracker, in other orders and with other parts left out.
TURNS = {"sequences": 14, "ecb": 4, "pairs": 4}
BACKGROUND_TURNS = (2, 4, 6, 8, 12)
# How much an example of each source counts.
SHARES = {"sequences": 1.0, "ecb": 1.0, "pairs": 2.0}
# Added to the log odds: B-cubed punishes a split more than the loss does, and missing news costs most.
LEANINGS = {"same_story": 1.0, "development": 0.5}


class Labelled(NamedTuple):
    article: RankedArticle
    story: str
    kind: str | None  # As in story-sequences.jsonl, where it is known.
    group: str  # What stays together in a fold.


class Example(NamedTuple):
    evidence: np.ndarray
    is_same_story: bool
    is_development: bool | None
    source: str
    group: str


def read_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        return [json.loads(line) for line in lines]


def read_streams(ecb_path, ranked_path):
    """By source, the sequences of articles that each go through a tracker of their own."""
    ranked = {each["id"]: RankedArticle(**each) for each in read_lines(ranked_path)}
    sequences = [
        Labelled(ranked[each["id"]], each["story"], each["kind"], each["watched"])
        for each in read_lines(LABELS / "story-sequences.jsonl")
    ]
    ecb = [
        Labelled(ranked[each["id"]], each["story"], None, each["id"].partition("_")[0])
        for each in read_lines(ecb_path)
    ]
    pairs = []
    for pair in read_lines(LABELS / "story-pairs.jsonl"):
        first, second = (ranked[pair[which]] for which in ("first", "second"))
        story = second.id if pair["kind"] == "other-event" else first.id
        pairs.append(
            [Labelled(first, first.id, "first", first.id), Labelled(second, story, pair["kind"], first.id)]
        )
    return {"sequences": [sequences], "ecb": [ecb], "pairs": pairs}


def track(stream, choose):
    """Each article with its placement. `choose` gets it, its candidates and the span."""
    texts = {key_of(each.article.id): each.article for each in stream}
    tracker = Tracker(
        [],
        lambda keys: [texts[key] for key in keys],
        capacity=len(stream),
        span=WEEK,
        judge=lambda *given: choose(current, *given),
    )
    for current in stream:
        yield current, next(tracker.place([Arrival(current.article, NOW)]))


def examples_of(stream, source, *, in_order):
    """The evidence that the tracker meets when all its earlier choices were right."""
    examples, truth = [], {}

    def choose(labelled, candidates, _):
        is_new = (
            {"development": True, "rewrite": False, "copy": False}.get(labelled.kind) if in_order else None
        )
        for story, evidence in zip(candidates.stories, candidates.evidence, strict=True):
            is_same = truth[story] == labelled.story
            examples.append(Example(evidence, is_same, is_new if is_same else None, source, labelled.group))
        return next(
            (Verdict(story, 0.5) for story in candidates.stories if truth[story] == labelled.story), None
        )

    for labelled, placement in track(stream, choose):
        truth.setdefault(placement.story, labelled.story)
    return examples


def as_older_model(labelled, *, keep_meaning):
    """Other models give no tone or events, and stored results may have no meaning."""
    article = labelled.article
    entities = [entity.model_copy(update={"tone": None, "events": []}) for entity in article.entities]
    changes = {"entities": entities, "meaning": article.meaning if keep_meaning else None}
    return labelled._replace(article=article.model_copy(update=changes))


def with_background(stream):
    """Reports often end by recalling the subject's last news, which must not draw them into its story."""
    leads = {}
    for labelled in stream:
        article = labelled.article
        if labelled.kind == "other-event" and labelled.group in leads:
            text = f"{article.text}\n\n{leads[labelled.group]}"
            longer = article.model_copy(update={"text": text, "sentences": split_sentences(text)})
            labelled = labelled._replace(article=longer)
        elif labelled.kind == "first":
            leads[labelled.group] = article.text[slice(*article.sentences[0])]
        yield labelled


def gather(streams):
    examples, chance = [], random.Random(0)
    for source, own in streams.items():
        for turn in range(TURNS[source]):
            in_order = source != "ecb" and turn % 2 == 0
            for stream in own:
                # Without some of the rehashes, each label still holds.
                kept = [
                    e
                    for e in stream
                    if source != "sequences" or not turn or e.kind != "rewrite" or chance.random() < 0.6
                ]
                if source == "sequences" and turn in BACKGROUND_TURNS:
                    kept = list(with_background(kept))
                if turn >= TURNS[source] - 2:
                    kept = [as_older_model(each, keep_meaning=chance.random() < 0.5) for each in kept]
                ordered = kept if in_order else chance.sample(kept, len(kept))
                examples += examples_of(ordered, source, in_order=in_order)
    return examples


def fit_network(examples, label, *, hidden, decay, leaning, ensemble=5):
    """Several small networks, laid side by side as one that gives their mean."""
    rows = [each for each in examples if getattr(each, label) is not None]
    evidence = np.array([each.evidence for each in rows])
    mean, spread = evidence.mean(axis=0), evidence.std(axis=0) + 0.05
    inputs = torch.tensor((evidence - mean) / spread, dtype=torch.float32)
    wanted = torch.tensor([float(getattr(each, label)) for each in rows])
    shares = torch.tensor([SHARES[each.source] for each in rows])
    torch.manual_seed(0)
    first = torch.nn.Linear(len(EVIDENCE), ensemble * hidden)
    second, bias = (
        torch.nn.Parameter(0.3 * torch.randn(ensemble, hidden)),
        torch.nn.Parameter(torch.zeros(ensemble)),
    )
    optimizer = torch.optim.Adam([*first.parameters(), second, bias], lr=0.03)
    for _ in range(200):
        odds = (first(inputs).relu().view(len(rows), ensemble, hidden) * second).sum(-1) + bias
        losses = torch.nn.functional.softplus(odds * (1 - 2 * wanted[:, None])).sum(-1)
        loss = losses @ shares / shares.sum() + decay * (first.weight.square().sum() + second.square().sum())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    weights = first.weight.detach().numpy().T / spread[:, None]
    outputs = second.detach().numpy().reshape(-1, 1) / ensemble
    used = abs(outputs[:, 0]) > 1e-3
    biases = first.bias.detach().numpy() - mean @ weights
    return Network(
        [(weights[:, used], biases[used]), (outputs[used], np.array([bias.mean().item() + leaning]))]
    )


def fit(examples):
    return Judge(
        fit_network(examples, "is_same_story", hidden=12, decay=4e-4, leaning=LEANINGS["same_story"]),
        fit_network(examples, "is_development", hidden=3, decay=1e-2, leaning=LEANINGS["development"]),
    )


def cross_validate(streams, judges):
    def choose(labelled, candidates, span):
        return judges[fold_of(labelled.group, len(judges))](candidates, span)

    for source, own in streams.items():
        found, wanted, new = {}, {}, defaultdict(Counter)
        for stream in own:
            for labelled, placement in track(stream, choose):
                found[labelled.article.id], wanted[labelled.article.id] = placement.story, labelled.story
                is_new = "development" if placement.novelty >= DEVELOPMENT else "rehash"
                new[labelled.kind]["new story" if placement.novelty == 1 else is_new] += 1
        average = MicroAverage()
        average.add_clusters(found, wanted)
        print(f"{source}: story_b3 {average.f1:.3f} (precision {average.precision:.3f})")
        for kind in sorted(new.keys() - {None}):
            print(f"  {kind} comes out as {dict(sorted(new[kind].items()))}")


def fold_of(group, folds):
    return zlib.crc32(group.encode()) % folds


def save(fitted):
    def rounded(array):
        return array.astype(float).round(3).tolist()

    networks = {
        name: [{"weights": rounded(weights), "biases": rounded(biases)} for weights, biases in network.layers]
        for name, network in fitted._asdict().items()
    }
    WEIGHTS.write_text(json.dumps({"evidence": EVIDENCE, **networks}) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("ecb", type=Path, help="articles with a `story`")
    parser.add_argument("ranked", type=Path)
    parser.add_argument("--folds", type=int)
    given = parser.parse_args()
    torch.set_num_threads(1)
    streams = read_streams(given.ecb, given.ranked)
    examples = gather(streams)
    if given.folds:
        parts = [[e for e in examples if fold_of(e.group, given.folds) != n] for n in range(given.folds)]
        cross_validate(streams, [fit(part) for part in parts])
    else:
        save(fit(examples))


if __name__ == "__main__":
    main()
