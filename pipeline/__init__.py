"""Articles in, ranked articles out."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipeline.ranker import Ranker

__all__ = ["Ranker"]

# Or importing ONNX Runtime, as a model does when it loads, stores a device id and reports to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> type["Ranker"]:
    """On first use, so that a command which only splits sentences doesn't import the ranker."""
    if name != "Ranker":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pipeline.ranker import Ranker

    return Ranker
