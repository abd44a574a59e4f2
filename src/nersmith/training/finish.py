"""The step after `spacy train`: make the model ready to ship, and put it in place."""

import json
import platform
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spacy.language import Language

from nersmith.docbin import read_docbin
from nersmith.documents import Document, fingerprint
from nersmith.errors import NersmithError
from nersmith.evaluation.evaluate import evaluate
from nersmith.files import replacing, sha256
from nersmith.model_folder import BEST, META_KEY, SEEN_TEXTS, load_pipeline
from nersmith.training.component import TrainableRecognizer

_LIBRARIES = ("nersmith", "spacy", "thinc", "torch", "onnxruntime", "numpy")


def finish(staging: Path, output: Path, config_file: Path) -> dict[str, Any]:
    """Move the best checkpoint in `staging` to `output`/model-best; return its dev scores."""
    if staging.resolve() == output.resolve():
        raise NersmithError(f"{staging} is both the staging and the output folder. Name two.")
    nlp = load_pipeline(staging / BEST)
    config = nlp.config.interpolate()
    paths = {part: Path(config["paths"][part]) for part in ("train", "dev")}
    parts = {part: read_docbin(path) for part, path in paths.items()}
    scores = _settle_document_pass(nlp, parts["dev"])

    nlp.meta["performance"] = {name: value for name, value in scores.items() if "ents_" in name}
    nlp.meta[META_KEY] = nlp.meta.get(META_KEY, {}) | {
        "data": {
            part: {"sha256": sha256(path), "documents": len(parts[part])}
            for part, path in paths.items()
        },
        "config_sha256": sha256(config_file),
        "seed": config["training"]["seed"],
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
    }
    seen = {
        part: sorted({fingerprint(item.text) for item in listed}) for part, listed in parts.items()
    }
    with replacing(output / BEST) as draft:
        nlp.to_disk(draft)
        (draft / SEEN_TEXTS).write_text(json.dumps(seen), encoding="utf-8")
    for checkpoint in (BEST, "model-last"):
        shutil.rmtree(staging / checkpoint, ignore_errors=True)
    if not any(staging.iterdir()):
        staging.rmdir()
    return scores


def _settle_document_pass(nlp: Language, dev: list[Document]) -> dict[str, Any]:
    """Where the config leaves it open, keep the pass unless the dev score is higher without."""
    scores = evaluate(nlp, dev)
    for name, component in nlp.pipeline:
        settings = nlp.get_pipe_config(name)
        if isinstance(component, TrainableRecognizer) and settings["document_pass"] is None:
            component.document_pass = False
            without = evaluate(nlp, dev)
            component.document_pass = without["ents_f"] <= scores["ents_f"]
            settings["document_pass"] = component.document_pass
            scores = scores if component.document_pass else without
    return scores
