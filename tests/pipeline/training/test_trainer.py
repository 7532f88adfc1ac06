import json
import logging
from dataclasses import replace

import pytest
import torch
from transformers import AutoModel

from pipeline import Ranker
from pipeline.models.joint.encoder import Encoder
from pipeline.models.joint.storage import SHIPPED
from pipeline.models.joint.words import WordCutter
from pipeline.text.document import Document
from pipeline.training import extraction
from pipeline.training.options import TrainingOptions
from pipeline.training.pretrained import load_pretrained
from pipeline.training.trainer import train
from schemas.errors import NewsrankError


def run(options, output, progress=lambda phase, done: None):
    train(options, output, device=torch.device("cpu"), progress=progress)
    return (output / "model.safetensors").read_bytes()


@pytest.fixture
def options(remedies, tiny_encoder):
    return TrainingOptions(
        gold=(remedies,), encoder=str(tiny_encoder), epochs=2, batch_pieces=70, learning_rate=2e-3
    )


def test_a_model_learns_the_types_relations_and_salience_of_its_data(options, tmp_path):
    news = tmp_path / "news.jsonl"
    news.write_text(json.dumps({"id": "raw", "title": "gout", "text": "Beta cures gout but not fever."}))
    run(replace(options, epochs=40, name="remedies-1", news=(news,)), tmp_path)
    [result] = Ranker(tmp_path, device="cpu").rank([{"text": "Gamma cures cough but not gout."}])
    assert result.model == "remedies-1"
    assert {e.id: e.main for e in result.entities} == {
        "illness:cough": True,
        "drug:gamma": False,
        "illness:gout": False,
    }
    ids = {entity.rank: entity.id for entity in result.entities}
    assert [(ids[r.head], r.type, ids[r.tail]) for r in result.relations] == [
        ("drug:gamma", "cures", "illness:cough")
    ]


def test_a_model_goes_on_from_another_and_learns_roles_tone_and_event_types_of_its_own(options, tmp_path):
    run(replace(options, epochs=10), tmp_path / "first")
    lines = []
    for line in options.gold[0].read_text().splitlines():
        article = json.loads(line)
        drug, cured, other = article["entities"]
        drug |= {"salience": 1, "main": True, "tone": 1, "events": ["trial"]}
        cured |= {"salience": 0.4, "main": False, "tone": -1, "events": ["cure"]}
        other |= {"tone": 0, "events": []}
        lines.append(json.dumps(article | {"labels": ["names", "roles", "tone", "events"]}))
    (gold := tmp_path / "roles.jsonl").write_text("\n".join(lines))
    run(
        replace(options, gold=(gold,), start=tmp_path / "first", epochs=12, learning_rate=5e-4),
        tmp_path / "second",
    )
    [result] = Ranker(tmp_path / "second", device="cpu").rank([{"text": "Gamma cures cough but not gout."}])
    assert [(e.id, e.main, round(e.tone), e.events) for e in result.entities] == [
        ("drug:gamma", True, 1, ["trial"]),
        ("illness:cough", False, -1, ["cure"]),
        ("illness:gout", False, 0, []),
    ]


def test_a_model_that_lacks_a_type_of_the_data_is_not_started_from(options, tmp_path):
    with pytest.raises(NewsrankError, match="no entity or relation type 'cures'"):
        run(replace(options, start=SHIPPED), tmp_path)


def test_an_interrupted_run_resumes_to_the_weights_of_an_unbroken_one(options, tmp_path, monkeypatch, caplog):
    def interrupt(phase, done):
        if done >= 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(extraction, "_CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        run(options, tmp_path / "broken", interrupt)
    with caplog.at_level(logging.INFO):
        resumed = run(options, tmp_path / "broken")
    assert "Resuming after step" in caplog.text
    assert resumed == run(options, tmp_path / "unbroken")
    assert resumed != run(replace(options, seed=1), tmp_path / "broken")


def test_articles_that_label_no_mentions_are_refused(options, tmp_path):
    raw = tmp_path / "raw.jsonl"
    raw.write_text(json.dumps({"id": "raw", "text": "Beta cures gout."}))
    with pytest.raises(NewsrankError, match="no mentions to learn"):
        run(replace(options, gold=(raw,)), tmp_path)


@pytest.mark.parametrize("with_gradients", [False, True])
def test_the_packed_encoder_computes_what_bert_does(tiny_encoder, with_gradients):
    pretrained = load_pretrained(str(tiny_encoder))
    encoder = Encoder(pretrained.config).eval()
    encoder.load_state_dict(pretrained.weights)
    cutter = WordCutter(pretrained.vocabulary, window_pieces=32)
    documents = [Document("", text) for text in ("Beta cures gout but not fever.", "Alpha cures.")]
    batch = [cutter.cut([document]) for document in documents]
    bert = AutoModel.from_pretrained(tiny_encoder)
    expected = [bert(torch.from_numpy(words.pieces[:1])).last_hidden_state[0, 1:-1] for words in batch]
    with torch.set_grad_enabled(with_gradients):
        torch.testing.assert_close(encoder(cutter.cut(documents)), torch.cat(expected))
