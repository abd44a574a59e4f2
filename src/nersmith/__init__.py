"""From the annotations you have to a named-entity model you can pip install."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nersmith.errors import NersmithError

if TYPE_CHECKING:
    from nersmith.api import evaluate, package, predict, read, train
    from nersmith.ner_model import NERModel
    from nersmith.runtime.layout import page

__all__ = ["NERModel", "NersmithError", "evaluate", "package", "page", "predict", "read", "train"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts without spaCy."""
    if name not in __all__:
        raise AttributeError(f"module 'nersmith' has no attribute {name!r}")
    module = {"NERModel": "ner_model", "page": "runtime.layout"}.get(name, "api")
    return getattr(import_module(f"nersmith.{module}"), name)
