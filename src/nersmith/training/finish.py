"""The step after `spacy train`: make the model ready to ship, and put it in place."""

import json
import platform
import shutil
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import load_config
from thinc.api import require_cpu

from nersmith.data.docbin import read_docbin
from nersmith.data.documents import fingerprint
from nersmith.errors import NersmithError
from nersmith.evaluation.comparison import compare_all
from nersmith.evaluation.evaluate import entity_prints
from nersmith.evaluation.scores import score, spacy_scores
from nersmith.files import replacing, sha256
from nersmith.model.folder import BEST, LAST, META_KEY, SEEN_TEXTS, load_pipeline, read_json
from nersmith.training.component import TrainableRecognizer
from nersmith.training.tuning import tune

_LIBRARIES = ("nersmith", "spacy", "thinc", "torch", "onnxruntime", "numpy")


type Assemble = Callable[[Language], Language]


def finish(
    staging: Path, output: Path, config_file: Path, assemble: Assemble | None = None
) -> dict[str, Any]:
    """Move the best checkpoint in `staging` to `output`/model-best; return its meta.

    `assemble` adds to the tuned pipeline what was not trained: rules, or an earlier model.
    """
    if staging.resolve() == output.resolve():
        raise NersmithError(f"{staging} is both the staging and the output folder. Name two.")
    last_meta = read_json(staging / LAST, "meta.json")
    if last_meta is None:
        raise NersmithError(f"{staging} holds no finished run of `spacy train`. Train again.")
    config = load_config(staging / LAST / "config.cfg", interpolate=True)
    paths = {part: Path(config["paths"][part]) for part in ("train", "dev")}
    parts = {part: read_docbin(path) for part, path in paths.items()}
    # Agreement with a term list would choose whatever memorised that list best.
    weak = all(document.weak for document in parts["dev"])
    require_cpu()  # the model is tuned and scored as it will ship
    nlp = load_pipeline(staging / (LAST if weak else BEST))
    for name, component in nlp.pipeline:
        if isinstance(component, TrainableRecognizer):
            component.export()
            settings = nlp.get_pipe_config(name)
            free = [name for name in ("document_pass", "threshold") if settings[name] is None]
            if not weak:
                tune(nlp, component, parts["dev"], free)
            settings.update({name: getattr(component, name) for name in free})
    scores = spacy_scores(score(compare_all(nlp, parts["dev"])))
    nlp.meta[META_KEY] = last_meta.get(META_KEY, {}) | {"basis": "agreement" if weak else "gold"}
    if assemble is not None:
        nlp = assemble(nlp)
        ignored = set(nlp.meta[META_KEY].get("optional_labels", ())) - {
            e.label for item in parts["dev"] for e in item.entities
        }
        scores = scores if weak else spacy_scores(score(compare_all(nlp, parts["dev"], ignored)))

    nlp.meta["performance"] = scores
    nlp.meta[META_KEY] |= {
        "data": {
            part: {"sha256": sha256(path), "documents": len(parts[part])}
            for part, path in paths.items()
        },
        "config": config_file.name,
        "config_sha256": sha256(config_file),
        "seed": config["training"]["seed"],
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
    }
    seen = {
        part: sorted({fingerprint(item.text) for item in listed}) for part, listed in parts.items()
    }
    seen["entities"] = sorted(entity_prints(parts["train"]))
    with replacing(output / BEST) as draft:
        nlp.to_disk(draft)
        (draft / SEEN_TEXTS).write_text(json.dumps(seen), encoding="utf-8")
    for checkpoint in (BEST, LAST):
        shutil.rmtree(staging / checkpoint, ignore_errors=True)
    if not any(staging.iterdir()):
        staging.rmdir()
    return nlp.meta
