"""Train through spaCy's own loop, in a scratch folder, and finish as the workflow does."""

import tempfile
from collections.abc import Iterator
from configparser import Error as ConfigSyntaxError
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import IO, Any

from catalogue import RegistryError
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as run_loop
from spacy.util import load_config
from thinc.api import Config, ConfigValidationError, require_gpu

from nersmith.docbin import write_docbin
from nersmith.documents import Document
from nersmith.errors import NersmithError
from nersmith.training.finish import finish
from nersmith.training.refusals import refuse_unknown_settings

CONFIGS = {"fast": "config.cfg", "stock": "stock.cfg"}


def find_config(name: str) -> Path:
    if name in CONFIGS:
        return Path(str(files("nersmith.configs") / CONFIGS[name]))
    if not Path(name).is_file():
        raise NersmithError(f"--config {name} is neither {', '.join(CONFIGS)}, nor a file.")
    return Path(name)


def train(
    parts: dict[str, list[Document]],
    output: Path,
    *,
    config_file: Path,
    overrides: dict[str, Any],
    gpu_id: int,
    log: IO[str],
) -> dict[str, Any]:
    """Write `output`/model-best from the parts "train" and "dev", and return the dev scores."""
    if not any(document.entities or document.hints for document in parts["train"]):
        raise NersmithError("There is nothing to learn: the training data has no entities.")
    if ignored := sorted(overrides.keys() & {f"paths.{part}" for part in parts}):
        raise NersmithError(f"--{ignored[0]} has no effect here: give the data as DATA and --dev.")
    _select_device(gpu_id)
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output, prefix=".staging-") as scratch:
        paths = {f"paths.{part}": str(Path(scratch, f"{part}.spacy")) for part in parts}
        with _config_errors(config_file):
            config = _load_config(config_file, overrides, paths)
            refuse_unknown_settings(config)
            for documents, path in zip(parts.values(), paths.values(), strict=True):
                write_docbin(documents, Path(path))
            nlp = init_nlp(config, use_gpu=gpu_id)
        staging = Path(scratch, "staging")
        staging.mkdir()
        run_loop(nlp, staging, use_gpu=gpu_id, stdout=log, stderr=log)
        del nlp
        return finish(staging, output, config_file)


def _load_config(config_file: Path, overrides: dict[str, Any], paths: dict[str, str]) -> Config:
    # spaCy accepts any new name in these two sections, where a misspelt one would do nothing.
    config = load_config(config_file)
    for name in overrides:
        section, _, key = name.partition(".")
        if section in ("paths", "system") and key not in config.get(section, {}):
            raise NersmithError(f"--{name} is not a setting of {config_file.name}.")
    escaped = {name: path.replace("$", "$$") for name, path in paths.items()}
    return load_config(config_file, overrides=overrides | escaped)


def _select_device(gpu_id: int) -> None:
    if gpu_id >= 0:
        try:
            require_gpu(gpu_id)
        except (ValueError, RuntimeError) as error:
            raise NersmithError(f"{error}. Leave out --gpu-id to train on the CPU.") from error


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
