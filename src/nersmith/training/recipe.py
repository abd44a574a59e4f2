"""A config with the user's changes, and the device to train on."""

from collections.abc import Iterator, Mapping
from configparser import Error as ConfigSyntaxError
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

from catalogue import RegistryError
from spacy.util import load_config, load_config_from_str, set_dot_to_object
from thinc.api import Config, ConfigValidationError

from nersmith.errors import NersmithError
from nersmith.project_files import ROOT
from nersmith.training.refusals import refuse_unknown_settings

BILSTM, FROZEN = "nersmith.BiLSTM.v1", "nersmith.FrozenEncoder.v1"
TRANSFORMER = "nersmith.Transformer.v1"
CONFIGS = {
    "fast": "config.cfg",
    "accurate": "accurate.cfg",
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

    @property
    def architecture(self) -> str:
        """The registered name of the recogniser's network."""
        return self.load()["components"].get("ner", {}).get("model", {}).get("@architectures", "")

    @property
    def is_ours(self) -> bool:
        """Whether the pipeline is our recogniser alone."""
        return self.architecture.startswith("nersmith.") and self.load()["nlp"]["pipeline"] == [
            "ner"
        ]

    @property
    def is_quick(self) -> bool:
        """Whether training several models, to cross-validate, is affordable."""
        return self.is_ours and self.architecture != TRANSFORMER

    def for_teacher(self) -> Recipe:
        """The accurate model, with the same language, seed and pretrained files."""
        config = self.load().interpolate()
        paths = {
            f"paths.{n}": config["paths"][n]
            for n in ("word_table", "encoder")
            if n in config["paths"]
        }
        shared = {"nlp.lang": config["nlp"]["lang"], "system.seed": config["system"]["seed"]}
        return Recipe(config="accurate", overrides=paths | shared, gpu_id=self.gpu_id)

    def require_ours(self, source: str) -> None:
        if not self.architecture.startswith("nersmith."):
            raise NersmithError(
                f"spaCy's own recogniser cannot learn from {source}. Leave out --config."
            )

    @property
    def file(self) -> Path:
        return find_config(self.config or "fast")

    def load(self, paths: Mapping[str, str] = MappingProxyType({})) -> Config:
        with config_errors(self.file):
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


@contextmanager
def config_errors(config_file: Path) -> Iterator[None]:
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
