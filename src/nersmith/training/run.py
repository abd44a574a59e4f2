"""Train through spaCy's own loop, in a scratch folder, and finish as the workflow does."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from configparser import Error as ConfigSyntaxError
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from io import StringIO
from pathlib import Path
from types import MappingProxyType
from typing import IO, Any

from catalogue import RegistryError
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as run_loop
from spacy.util import load_config, load_config_from_str, set_dot_to_object
from thinc.api import Config, ConfigValidationError

from nersmith.data.docbin import write_docbin
from nersmith.data.documents import Document
from nersmith.errors import NersmithError
from nersmith.files import scratch_folder
from nersmith.model.folder import BEST, load_pipeline
from nersmith.project_files import ROOT
from nersmith.training.device import select_device
from nersmith.training.finish import Assemble, finish
from nersmith.training.refusals import refuse_unknown_settings

CONFIGS = {
    "fast": "config.cfg",
    "transformer": "transformer.cfg",
    "layout": "layout.cfg",
    "stock": "stock.cfg",
}


def find_config(name: str) -> Path:
    if name in CONFIGS:
        return ROOT / "configs" / CONFIGS[name]
    if not Path(name).is_file():
        raise NersmithError(f"--config {name} is neither {', '.join(CONFIGS)}, nor a file.")
    return Path(name)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    config: str | None = None  # a name or a file; by default the fast one
    overrides: Mapping[str, Any] = field(default_factory=dict)
    gpu_id: int = -1
    sections: Mapping[str, Any] = field(default_factory=dict)  # replaced whole, before overrides

    def changed(self, overrides: Mapping[str, Any]) -> Recipe:
        """With other defaults. What the user has set stands."""
        return replace(self, overrides={**overrides, **self.overrides})

    def for_weak_labels(self) -> Recipe:
        if self.load()["components"].get("ner", {}).get("factory") == "ner":
            raise NersmithError(
                "spaCy's own recogniser cannot learn from words that are only probably outside. "
                "Leave out --config."
            )
        return self

    @property
    def file(self) -> Path:
        return find_config(self.config or "fast")

    def load(self, paths: Mapping[str, str] = MappingProxyType({})) -> Config:
        with _config_errors(self.file):
            config = load_config(self.file)
            for name, section in self.sections.items():
                set_dot_to_object(config, name, section)
            # spaCy accepts any new name in these two sections, where a misspelt one does nothing.
            for name in self.overrides:
                section, _, key = name.partition(".")
                if section in ("paths", "system") and key not in config.get(section, {}):
                    raise NersmithError(f"--{name} is not a setting of {self.file.name}.")
            escaped = {name: path.replace("$", "$$") for name, path in paths.items()}
            config = load_config_from_str(
                config.to_str(interpolate=False), {**self.overrides, **escaped}
            )
            refuse_unknown_settings(config)
            return config


def make_recipe(
    config: str | Path | None,
    lang: str | None,
    seed: int | None,
    gpu_id: int,
    overrides: Mapping[str, Any],
) -> Recipe:
    named = {
        name: value
        for name, value in (("nlp.lang", lang), ("system.seed", seed))
        if value is not None
    }
    return Recipe(
        config=str(config) if config else None, overrides={**named, **overrides}, gpu_id=gpu_id
    )


class _ProgressOnly(StringIO):
    """Drops spaCy's own remarks, which name the scratch folder as the place of the model."""

    def __init__(self, log: IO[str]) -> None:
        super().__init__()
        self._log = log

    def write(self, text: str) -> int:
        if not re.search("Saved pipeline to|Pipeline: |Initial learn rate", text):
            self._log.write(text)
            self._log.flush()
        return len(text)


def train(
    parts: Mapping[str, list[Document]],
    output: Path,
    recipe: Recipe,
    *,
    log: IO[str],
    assemble: Assemble | None = None,
) -> dict[str, Any]:
    """Write `output`/model-best from the parts "train" and "dev", and return its meta."""
    if not any(document.entities or document.partial_labels for document in parts["train"]):
        raise NersmithError("There is nothing to learn: the training data has no entities.")
    if ignored := sorted(recipe.overrides.keys() & {f"paths.{part}" for part in parts}):
        raise NersmithError(f"--{ignored[0]} has no effect here: give the data as DATA and --dev.")
    config_file = recipe.file
    select_device(recipe.gpu_id)
    output.mkdir(parents=True, exist_ok=True)
    with scratch_folder(output) as scratch:
        paths = {f"paths.{part}": str(Path(scratch, f"{part}.spacy")) for part in parts}
        with _config_errors(config_file):
            config = recipe.load(paths)
            for documents, path in zip(parts.values(), paths.values(), strict=True):
                write_docbin(documents, Path(path))
            nlp = init_nlp(config, use_gpu=recipe.gpu_id)
        staging = Path(scratch, "staging")
        staging.mkdir()
        run_loop(nlp, staging, use_gpu=recipe.gpu_id, stdout=_ProgressOnly(log), stderr=log)
        del nlp
        return finish(staging, output, config_file, assemble)


def train_for_a_trial(parts: Mapping[str, list[Document]], recipe: Recipe) -> Language:
    """A model that is only measured, and not kept."""
    with tempfile.TemporaryDirectory() as scratch:
        train(parts, Path(scratch), recipe, log=StringIO())
        return load_pipeline(Path(scratch, BEST))


@contextmanager
def _config_errors(config_file: Path) -> Iterator[None]:
    try:
        yield
    except ConfigValidationError as error:
        if isinstance(error.__cause__, NersmithError):
            raise error.__cause__ from None
        raise NersmithError(f"{config_file.name}: {str(error).strip()}") from error
    except (
        ConfigSyntaxError,
        RegistryError,
        ValueError,
        TypeError,
        KeyError,
        ImportError,
    ) as error:
        raise NersmithError(f"{config_file.name} cannot be used as set: {error}") from error
