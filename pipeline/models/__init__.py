"""The models, by name. Each is imported only when it is loaded."""

from dataclasses import dataclass
from pathlib import Path

from pipeline.analysis import Model, Top
from pipeline.stages import Stages
from schemas.errors import NewsrankError

DEFAULT_MODEL = "joint"
LIU_MODELS = ("baseline", "coreference", "convolution")
MODEL_NAMES = ("joint", *LIU_MODELS)


@dataclass(frozen=True)
class ModelOptions:
    """See `Ranker` for what each means."""

    device: str = "auto"
    threads: int | None = None
    encoder: str | None = None
    parser: str | None = None
    top: Top = "all"


def load_model(model: str | Path, options: ModelOptions, stages: Stages) -> Model:
    if model in LIU_MODELS:
        from pipeline.models.liu.model import LiuModel

        return LiuModel(str(model), options, stages)
    if model != "joint" and not Path(model).is_dir():
        known = ", ".join(MODEL_NAMES)
        raise NewsrankError(
            f"There is no model {str(model)!r}. Give a trained model's folder, or one of: {known}."
        )

    from pipeline.devices import choose_device
    from pipeline.models.joint.model import place_model
    from pipeline.models.joint.storage import folder_of, load_network

    device = choose_device(options.device)
    network = load_network(folder_of(model))
    return place_model(network, device, stages, threads=options.threads, top=options.top)
