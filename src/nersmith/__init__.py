"""From the annotations you have to a named-entity model you can pip install."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from nersmith import runtime  # noqa: F401 - which keeps onnxruntime off the network
from nersmith.errors import NersmithError

if TYPE_CHECKING:
    from nersmith.api import evaluate, package, predict, read, redact, train
    from nersmith.ner_model import NERModel
    from nersmith.runtime.docs import page

# Only a model's own files are fetched: no kernel code for a GPU, and nothing is reported.
os.environ.setdefault("USE_HUB_KERNELS", "0")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__all__ = [
    "NERModel",
    "NersmithError",
    "evaluate",
    "package",
    "page",
    "predict",
    "read",
    "redact",
    "train",
]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts without spaCy."""
    if name not in __all__:
        raise AttributeError(f"module 'nersmith' has no attribute {name!r}")
    module = {"NERModel": "ner_model", "page": "runtime.docs"}.get(name, "api")
    return getattr(import_module(f"nersmith.{module}"), name)
