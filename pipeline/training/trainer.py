"""Trains a joint model from files to a folder."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from pipeline.gold_files import read_gold
from pipeline.models.joint.network import JointNetwork
from pipeline.models.joint.storage import load_network, save_network
from pipeline.training import calibration
from pipeline.training.batches import FrozenModel, Progress, freeze
from pipeline.training.examples import Example, build_example
from pipeline.training.extraction import train_extraction
from pipeline.training.held_back import HeldBack, hold_back
from pipeline.training.label_sets import EXTRACTION_LABELS, ROLE_LABELS, SALIENCE_LABELS
from pipeline.training.options import TrainingOptions
from pipeline.training.salience import fit_salience
from pipeline.training.salience_examples import gold_examples, weak_examples
from pipeline.training.silver import Silver, silver_of
from pipeline.training.starting import from_encoder, from_model
from schemas.errors import NewsrankError
from schemas.gold import GoldArticle

log = logging.getLogger(__name__)

# A relation between mentions that stand further apart is mostly a guess, however high its score.
_SURE_SENTENCES = 2

Files = Sequence[Sequence[GoldArticle]]


def train(options: TrainingOptions, output: Path, *, device: torch.device, progress: Progress) -> None:
    """Writes the model to `output`. Called again with the same options, it goes on from its checkpoint."""
    whole = [read_gold(path) for path in options.gold]
    news = [article for path in options.news for article in read_gold(path)]
    labelled = [article for articles in whole for article in articles]
    if not (options.parses or options.start or any(each.labels & EXTRACTION_LABELS for each in labelled)):
        raise NewsrankError(
            "No article has the label 'names' or 'coreference', so there are no mentions to learn."
        )
    if options.start and options.start.resolve() == output.resolve():
        raise NewsrankError(
            f"Training would overwrite {output}, which it starts from. Give another --output."
        )
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise NewsrankError(f"The folder {output} can't be made: {error.strerror}") from error

    gold, held = hold_back(whole)
    parses = _read_parses(options.parses)
    teacher = None
    if options.start:
        network = from_model(options, labelled, start := load_network(options.start))
        teacher = freeze(start, device, progress)
    else:
        network = from_encoder(options, labelled, parses.values())
    sets = _extraction_sets(gold, news, parses, teacher, network)
    checkpoint = output / f"checkpoint-{_fingerprint(options)}.pt"
    for done in train_extraction(network.to(device), sets, options, checkpoint):
        progress("Mentions, coreference, relations and roles", done)

    # The rest is learnt over the weights as they are stored and run.
    save_network(network, output)
    model = freeze(load_network(output), device, progress)
    _train_salience(model, gold, news, seed=options.seed)
    _calibrate(model, held, options)
    save_network(model.network, output)


def _read_parses(folder: Path | None) -> dict[str, Silver]:
    if not folder:
        return {}
    from pipeline.training.parses import read_parses

    return read_parses(folder)


def _extraction_sets(
    gold: Files,
    news: Sequence[GoldArticle],
    parses: Mapping[str, Silver],
    teacher: FrozenModel | None,
    network: JointNetwork,
) -> list[list[Example]]:
    """One for each gold file, and one of the articles that have only the parser's labels."""
    sets = [
        [each for each in articles if each.labels & (EXTRACTION_LABELS | ROLE_LABELS)] for articles in gold
    ]
    taken = {article.id for articles in sets for article in articles}
    others = {
        article.id: article for articles in (*gold, news) for article in articles if article.id not in taken
    }
    sets.append([article for article in others.values() if article.id in parses])
    return [_examples(articles, parses, teacher, network) for articles in sets]


def _examples(
    articles: Sequence[GoldArticle],
    parses: Mapping[str, Silver],
    teacher: FrozenModel | None,
    network: JointNetwork,
) -> list[Example]:
    read: dict[int, Silver] = {}
    if teacher:
        for batch, found in teacher.read(
            [each for each in articles if each.id not in parses], "Reading the articles"
        ):
            read.update(zip(map(id, batch), silver_of(found, network.config.name_types), strict=True))
    built = (build_example(each, parses.get(each.id) or read.get(id(each)), network) for each in articles)
    return [example for example in built if example]


def _train_salience(model: FrozenModel, gold: Files, news: Sequence[GoldArticle], *, seed: int) -> None:
    judged = [[article for article in articles if article.labels & SALIENCE_LABELS] for articles in gold]
    if not any(judged):
        log.info("No article has labels of salience, so the salience head stays as it started.")
        return
    # The predictor must not have seen the headlines of the articles on which its worth is learnt.
    judged_ids = {article.id for articles in judged for article in articles}
    weak = list(weak_examples([article for article in news if article.id not in judged_ids], model))
    sets = [examples for articles in judged if (examples := list(gold_examples(articles, model)))]
    torch.manual_seed(seed)
    network = model.network
    network.salience = fit_salience(network.config, weak, sets).to(network.global_weights.device)


def _calibrate(model: FrozenModel, held: HeldBack, options: TrainingOptions) -> None:
    network = model.network
    if any("roles" in article.labels for article in held.salience):
        network.blend = calibration.fit_blend(model, held.salience).to(network.global_weights.device)
    chosen: dict[str, object] = {}
    if held.salience:
        chosen["main_salience"] = calibration.choose_main_salience(model, held.salience)
    if held.events:
        chosen["event_threshold"] = calibration.choose_event_threshold(model, held.events)
    if held.relations and network.config.relation_types:
        chosen["relation_thresholds"] = calibration.choose_relation_thresholds(
            model, held.relations, precision=options.relation_precision
        )
        chosen["evidence_sentences"] = _SURE_SENTENCES if options.relation_precision else None
    network.config = network.config.model_copy(update=chosen)


def _fingerprint(options: TrainingOptions) -> str:
    """Of the options and the files' contents, so that no run resumes from the checkpoint of another."""
    paths = [*options.gold, *options.news]
    paths += sorted(options.parses.glob("*.spacy")) if options.parses else []
    paths += [options.start / "model.safetensors"] if options.start else []
    plain = replace(options, gold=(), news=(), parses=None, start=None, relation_precision=None)
    digest = hashlib.sha256(repr(plain).encode())
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]
