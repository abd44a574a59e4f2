"""Lay out the source of a model's wheel, with nothing of the training text or its paths."""

import json
import shutil
from pathlib import Path
from typing import Any

from spacy.cli.package import get_third_party_dependencies
from spacy.language import DEFAULT_CONFIG, Language
from thinc.api import Config

from nersmith import runtime
from nersmith.files import sha256
from nersmith.model.folder import pipeline_sha256
from nersmith.model.meta import Provenance, ScoredOn, record
from nersmith.model.privacy import is_private
from nersmith.model.scores import kept_scores
from nersmith.report.card import model_card
from nersmith.runtime import names
from nersmith.runtime.recognizer import Recognizer
from nersmith.runtime.streaming import Tagger
from nersmith.runtime.terms import TermMatcher
from nersmith.training.component import WEIGHTS, TrainableRecognizer

# tokenizers 1.0 has another interface.
RUNTIME_REQUIREMENTS = (
    "numpy>=2.6.0",
    "onnxruntime>=1.32.0",
    "regex>=2027.1.3",
    "tokenizers>=0.23.3,<1",
)

_INIT = Path(__file__).with_name("wheel_init.py.txt")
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
# With these, a copy saved by `nlp.to_disk` loads without importing the package first.
spacy_factories = {{ {factory} = "{registry}:make_recognizer", {ruler} = "{registry}:make_ruler" }}

[project.entry-points.spacy_tokenizers]
"{rule_tokenizer}" = "{registry}:make_rule_tokenizer"
"{usual_tokenizer}" = "{registry}:make_usual_tokenizer"

[tool.setuptools]
packages = ["{package}"]
package-data = {{ {package} = ["**/*"] }}
"""


def stage(nlp: Language, root: Path, *, name: str, version: str, test: Path | None) -> None:
    """Fill `root`. The card has the scores on `test`, if it is named."""
    package = f"{nlp.lang}_{name}"
    module = root / package
    data = module / f"{package}-{version}"
    module.mkdir(parents=True)
    for _, part in nlp.components:
        if isinstance(part, TrainableRecognizer):
            part.export()
    nlp.to_disk(data, exclude=["strings"])
    for weights in data.glob(f"*/{WEIGHTS}"):
        weights.unlink()
    _write(data / "vocab" / "strings.json", json.dumps(_needed_strings(nlp)))
    config = _shipped_config(nlp, package)
    config.to_disk(data / "config.cfg")

    others = Config({**nlp.config, "training": {}, "corpora": {}, "initialize": {}})
    requirements = [f"spacy{nlp.meta['spacy_version']}", *RUNTIME_REQUIREMENTS]
    requirements += sorted(get_third_party_dependencies(others, exclude=["nersmith"]))
    tagger = Tagger.of(nlp)
    meta = _with_scores(tagger, test) | {
        "name": name,
        "version": version,
        "requirements": requirements,
    }
    for folder in (module, data):
        _write(folder / "meta.json", json.dumps(meta, indent=2))
    card = model_card(
        package,
        meta,
        has_terms=bool(tagger.rulers),
        needs_boxes=tagger.needs_boxes,
        private=is_private(tagger),
    )
    _write(module / "README.md", card)
    _write(
        module / "__init__.py", _INIT.read_text(encoding="utf-8").replace("VERSION", repr(version))
    )
    source = Path(runtime.__file__).parent
    shutil.copytree(source, module / "runtime", ignore=shutil.ignore_patterns("__pycache__"))
    project = _PYPROJECT.format(
        package=package,
        version=version,
        requirements=json.dumps(requirements),
        registry=f"{package}.runtime.registry",
        factory=names.factory_name(package),
        ruler=names.ruler_name(package),
        rule_tokenizer=names.rule_tokenizer_name(package),
        usual_tokenizer=names.usual_tokenizer_name(package),
    )
    _write(root / "pyproject.toml", project)


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8")


def _needed_strings(nlp: Language) -> list[str]:
    """spaCy saves every word that it has seen. Only the labels and the vectors' keys are used."""
    keys = {nlp.vocab.strings[key] for key in nlp.vocab.vectors.key2row if key in nlp.vocab.strings}
    return sorted({label for listed in nlp.pipe_labels.values() for label in listed} | keys)


def _shipped_config(nlp: Language, package: str) -> Config:
    """The pipeline under the package's own names, with spaCy's defaults for all of training."""
    trained = nlp.config.interpolate()
    config = DEFAULT_CONFIG.copy()
    config["nlp"], config["components"] = trained["nlp"], trained["components"]
    config["training"]["score_weights"] = trained["training"]["score_weights"]
    for name_for in (names.rule_tokenizer_name, names.usual_tokenizer_name):
        if config["nlp"]["tokenizer"]["@tokenizers"] == name_for("nersmith"):
            config["nlp"]["tokenizer"] = {"@tokenizers": name_for(package)}
    for name, component in nlp.components:
        if isinstance(component, Recognizer):  # whose manifest has all its settings
            config["components"][name] = {"factory": names.factory_name(package)}
        elif isinstance(component, TermMatcher):
            config["components"][name]["factory"] = names.ruler_name(package)
    return config


def _with_scores(tagger: Tagger, test: Path | None) -> dict[str, Any]:
    """Only scores of these very weights: on test data if there are any, else those of training.

    Of several evaluations the largest counts, so that one easy text cannot replace it.
    """
    meta, made = dict(tagger.meta), Provenance.of(tagger.meta)
    kept = list(kept_scores(tagger).values())
    kept = [one for one in kept if test and one["file_sha256"] == sha256(test)] or kept
    if kept:
        best = max(kept, key=lambda scores: scores["gold"])
        meta["performance"] = {name: value for name, value in best.items() if "ents_" in name}
        scored = ScoredOn(part="test", documents=best["documents"], sha256=best["data_sha256"])
        record(meta, basis=best["basis"], scored_on=scored)
    elif made.data and made.pipeline_sha256 in (None, pipeline_sha256(tagger)):
        record(meta, scored_on=ScoredOn(part="dev", documents=made.data["dev"].documents))
    final = Provenance.of(meta)
    if made.data and not (final.scored_on and final.basis.is_accuracy):
        meta["performance"] = {}  # spaCy's tools would show it as F1
    return meta
