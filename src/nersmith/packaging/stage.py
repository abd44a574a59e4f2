"""Lay out the source of a model's wheel, with nothing of the training text or its paths."""

import json
import shutil
from pathlib import Path
from typing import Any

from spacy.cli.package import get_third_party_dependencies
from spacy.language import DEFAULT_CONFIG, Language
from spacy.pipeline import EntityRuler
from thinc.api import Config

from nersmith import runtime
from nersmith.model.folder import EVALUATION, META_KEY, labels_of, read_json, recognizers
from nersmith.report.card import model_card
from nersmith.runtime.component import Recognizer
from nersmith.runtime.registry import factory_name, ruler_name, tokenizer_name
from nersmith.runtime.ruler import TermRuler
from nersmith.runtime.tokenizer import RuleTokenizer
from nersmith.training.component import WEIGHTS, TrainableRecognizer

# tokenizers 1.0 has another interface.
RUNTIME_REQUIREMENTS = (
    "numpy>=2.6.0",
    "onnxruntime>=1.32.0",
    "regex>=2027.1.3",
    "tokenizers>=0.23.3,<1",
)

_INIT = '''\
"""A spaCy pipeline: see README.md."""

from pathlib import Path

from spacy.util import get_model_meta, load_model_from_init_py
{registration}
__version__ = get_model_meta(Path(__file__).parent)["version"]


def load(**overrides):
    return load_model_from_init_py(__file__, **overrides)
'''
_REGISTRATION = """
from .runtime.layout import page
from .runtime.registry import make_recognizer, make_ruler, make_tokenizer_factory, register

register(__name__)
"""
_PYPROJECT = """\
[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"

[project]
name = "{package}"
version = "{version}"
description = "A spaCy pipeline that finds named entities"
readme = "{package}/README.md"
requires-python = ">=3.14"
dependencies = {requirements}

[project.entry-points]
spacy_models = {{ {package} = "{package}" }}
{entry_points}
[tool.setuptools]
packages = ["{package}"]
package-data = {{ {package} = ["**/*"] }}
"""
# With these, a copy saved by `nlp.to_disk` loads without importing the package first.
_ENTRY_POINTS = """\
spacy_factories = {{ {factory} = "{package}:make_recognizer", {ruler} = "{package}:make_ruler" }}
spacy_tokenizers = {{ "{tokenizer}" = "{package}:make_tokenizer_factory" }}
"""


def stage(nlp: Language, model: Path | None, root: Path, *, name: str, version: str) -> None:
    """Fill `root` from `nlp`, which was loaded from `model`."""
    package = f"{nlp.lang}_{name}"
    module = root / package
    data = module / f"{package}-{version}"
    module.mkdir(parents=True)
    for _, part in nlp.components:
        if isinstance(part, TrainableRecognizer):
            part.export()
    nlp.to_disk(data)
    for weights in data.glob(f"*/{WEIGHTS}"):
        weights.unlink()
    _write(data / "vocab" / "strings.json", json.dumps(_needed_strings(nlp)))
    _shipped_config(nlp, package).to_disk(data / "config.cfg")

    needs_runtime = isinstance(nlp.tokenizer, RuleTokenizer) or any(
        isinstance(part, Recognizer | TermRuler) for _, part in nlp.components
    )
    requirements = [f"spacy{nlp.meta['spacy_version']}", *RUNTIME_REQUIREMENTS * needs_runtime]
    requirements += sorted(
        get_third_party_dependencies(
            Config({**nlp.config, "training": {}, "corpora": {}, "initialize": {}}),
            exclude=["nersmith"],
        )
    )
    meta = _with_scores(nlp.meta, model) | {
        "name": name,
        "version": version,
        "requirements": requirements,
    }
    for folder in (module, data):
        _write(folder / "meta.json", json.dumps(meta, indent=2))
    card = model_card(
        package,
        meta,
        has_terms=any(isinstance(part, EntityRuler) for _, part in nlp.components),
        needs_boxes=any(part.needs_boxes for part in recognizers(nlp).values()),
    )
    _write(module / "README.md", card)
    _write(module / "__init__.py", _INIT.format(registration=_REGISTRATION * needs_runtime))
    if needs_runtime:
        source = Path(runtime.__file__).parent
        shutil.copytree(source, module / "runtime", ignore=shutil.ignore_patterns("__pycache__"))
    entry_points = _ENTRY_POINTS.format(
        package=package,
        factory=factory_name(package),
        ruler=ruler_name(package),
        tokenizer=tokenizer_name(package),
    )
    project = _PYPROJECT.format(
        package=package,
        version=version,
        requirements=json.dumps(requirements),
        entry_points=entry_points * needs_runtime,
    )
    _write(root / "pyproject.toml", project)


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8")


def _needed_strings(nlp: Language) -> list[str]:
    """spaCy saves every word that it has seen. Only the labels and the vectors' keys are used."""
    keys = {nlp.vocab.strings[key] for key in nlp.vocab.vectors.key2row if key in nlp.vocab.strings}
    return sorted(labels_of(nlp) | keys)


def _shipped_config(nlp: Language, package: str) -> Config:
    """The pipeline under the package's own names, with spaCy's defaults for all of training."""
    trained = nlp.config.interpolate()
    config = DEFAULT_CONFIG.copy()
    config["nlp"], config["components"] = trained["nlp"], trained["components"]
    config["training"]["score_weights"] = trained["training"]["score_weights"]
    if isinstance(nlp.tokenizer, RuleTokenizer):
        config["nlp"]["tokenizer"] = {"@tokenizers": tokenizer_name(package)}
    for name, recognizer in recognizers(nlp).items():
        config["components"][name] = {
            "factory": factory_name(package),
            "document_pass": recognizer.document_pass,
            "threshold": recognizer.threshold,
            "muted": sorted(recognizer.muted),
        }
    for name, component in nlp.components:
        if isinstance(component, TermRuler):
            config["components"][name]["factory"] = ruler_name(package)
    return config


def _with_scores(meta: dict[str, Any], model: Path | None) -> dict[str, Any]:
    """The test scores if the model was evaluated, else the dev scores from training."""
    made = meta.get(META_KEY, {})
    if test := model and read_json(model, EVALUATION):
        basis = {"part": "test", "documents": test["documents"], "seen": sum(test["seen"].values())}
        meta = meta | {"performance": {name: test[name] for name in test if "ents_" in name}}
    elif "data" in made:
        basis = {"part": "dev", "documents": made["data"]["dev"]["documents"]}
    else:
        return meta
    return meta | {META_KEY: made | {"scored_on": basis}}
