"""Starts the encoder from a pretrained BERT."""

from dataclasses import dataclass

import torch
from torch import Tensor

from pipeline.encoders import load_encoder
from pipeline.models.joint.config import EncoderConfig
from pipeline.models.joint.spellings import Case
from pipeline.models.joint.words import Gap
from schemas.errors import NewsrankError

_LAYER_NAMES = {
    "attention_output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}


@dataclass(frozen=True)
class Pretrained:
    config: EncoderConfig
    vocabulary: list[str]
    weights: dict[str, Tensor]


def load_pretrained(name: str) -> Pretrained:
    tokenizer, bert = load_encoder(name)
    if bert.config.model_type != "bert" or not tokenizer.do_lower_case:
        raise NewsrankError(f"The encoder {name!r} is not an uncased BERT, which the joint model needs.")
    config = EncoderConfig(
        n_pieces=bert.config.vocab_size,
        n_layers=bert.config.num_hidden_layers,
        n_heads=bert.config.num_attention_heads,
        hidden_width=bert.config.hidden_size,
        intermediate_width=bert.config.intermediate_size,
        layer_norm_eps=bert.config.layer_norm_eps,
    )
    vocabulary = list(tokenizer.convert_ids_to_tokens(list(range(config.n_pieces))))
    return Pretrained(config, vocabulary, _rename(bert.state_dict(), config))


def _rename(bert: dict[str, Tensor], config: EncoderConfig) -> dict[str, Tensor]:
    positions = bert["embeddings.position_embeddings.weight"][: config.window_pieces]
    weights = {
        "pieces.weight": bert["embeddings.word_embeddings.weight"],
        "positions.weight": positions + bert["embeddings.token_type_embeddings.weight"][0],
        "cases.weight": torch.zeros(len(Case), config.hidden_width),
        "gaps.weight": torch.zeros(len(Gap), config.hidden_width),
    }
    for part in ("weight", "bias"):
        weights[f"norm.{part}"] = bert[f"embeddings.LayerNorm.{part}"]
        for number in range(config.n_layers):
            ours, theirs = f"layers.{number}", f"encoder.layer.{number}"
            weights |= {
                f"{ours}.{new}.{part}": bert[f"{theirs}.{old}.{part}"] for new, old in _LAYER_NAMES.items()
            }
            projections = [
                bert[f"{theirs}.attention.self.{each}.{part}"] for each in ("query", "key", "value")
            ]
            weights[f"{ours}.query_key_value.{part}"] = torch.cat(projections)
    return weights
