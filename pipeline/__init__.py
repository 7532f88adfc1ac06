"""Articles in, ranked articles out."""

import os

from pipeline.ranker import Ranker

__all__ = ["Ranker"]

# Or importing ONNX Runtime, as a model does when it loads, stores a device id and reports to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
