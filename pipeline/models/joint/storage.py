"""A model's folder: `config.json`, `vocabulary.txt` and `model.safetensors`."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from pipeline.models.joint.config import FORMAT_VERSION, JointConfig
from pipeline.models.joint.network import JointNetwork
from pipeline.models.joint.quantization import quantize_rows
from schemas.errors import NewsrankError

SHIPPED = Path(__file__).parent / "shipped"

# Half of all weights, and the least hurt by rounding, so it is stored in 8 bits and the rest in 16.
_PIECES = "encoder.pieces.weight"
_PIECE_SCALES = "encoder.pieces.scales"


def folder_of(model: str | Path) -> Path:
    return SHIPPED if model == "joint" else Path(model)


def save_network(network: JointNetwork, folder: Path) -> None:
    weights = {name: each.detach().cpu() for name, each in network.state_dict().items()}
    integers, scales = quantize_rows(weights.pop(_PIECES))
    stored = {_PIECES: integers, _PIECE_SCALES: scales} | {
        name: each.half() for name, each in weights.items()
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.safetensors").write_bytes(save(stored))
    (folder / "vocabulary.txt").write_text("\n".join(network.vocabulary) + "\n", encoding="utf-8")
    (folder / "config.json").write_text(network.config.model_dump_json(indent=2) + "\n", encoding="utf-8")


def load_network(folder: Path) -> JointNetwork:
    """On the CPU, in single precision, ready to run."""
    try:
        fields = dict(json.loads((folder / "config.json").read_bytes()))
        if (version := fields.get("format_version")) not in range(1, FORMAT_VERSION + 1):
            raise ValueError(
                f"its format_version is {version}, and this newsrank reads up to {FORMAT_VERSION}"
            )
        vocabulary = (folder / "vocabulary.txt").read_text(encoding="utf-8").removesuffix("\n").split("\n")
        network = JointNetwork(JointConfig(**fields | {"format_version": FORMAT_VERSION}), vocabulary)
        weights = load_file(folder / "model.safetensors")
        weights[_PIECES] = weights[_PIECES].to(torch.float32).mul_(weights.pop(_PIECE_SCALES)[:, None])
        network.load_state_dict(weights)
    except (OSError, ValueError, TypeError, KeyError, RuntimeError, SafetensorError) as error:
        raise NewsrankError(f"{folder} holds no model that can be loaded: {error}") from error
    return network.requires_grad_(False).eval()
