"""Train one network through spaCy's own loop."""

from collections.abc import Sequence
from contextlib import ExitStack
from io import StringIO
from pathlib import Path
from typing import IO, Any

from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as run_loop

from nersmith.data.docbin import write_docbin
from nersmith.data.documents import Document
from nersmith.errors import NersmithError
from nersmith.files import scratch_folder
from nersmith.model.folder import BEST, load_pipeline
from nersmith.model.meta import Provenance
from nersmith.training.corpora import held
from nersmith.training.device import select_device
from nersmith.training.recipe import Recipe, config_errors

_CHANCE_LEAD = 0.02  # in F1


class _ProgressOnly(StringIO):
    """Drops spaCy's own remarks, which name the scratch folder as the place of the model."""

    def __init__(self, log: IO[str]) -> None:
        super().__init__()
        self._log = log

    def write(self, text: str) -> int:
        if not any(words in text for words in ("Saved pipeline", "Pipeline: ", "Initial learn")):
            self._log.write(text)
            self._log.flush()
        return len(text)


def fit(
    train: Sequence[Document],
    dev: Sequence[Document],
    recipe: Recipe,
    *,
    workplace: Path,
    log: IO[str] | None = None,
) -> Language:
    """The last checkpoint, unless the dev data shows that an earlier one is clearly better.

    `workplace` is a folder in which a hidden one may stand meanwhile.
    """
    if not any(item.entities or item.partial_labels for item in train):
        raise NersmithError("There is nothing to learn: the training data has no entities.")
    if ignored := sorted(recipe.overrides.keys() & {"paths.train", "paths.dev"}):
        raise NersmithError(f"--{ignored[0]} has no effect here: give the data as DATA and --dev.")
    select_device(recipe.gpu_id)
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder(workplace))
        paths = {}
        for part, documents in (("train", train), ("dev", dev or train[:1])):
            if recipe.load()["corpora"][part]["@readers"].startswith("nersmith."):
                paths[f"paths.{part}"] = stack.enter_context(held(documents))
            else:
                write_docbin(documents, path := scratch / f"{part}.spacy")
                paths[f"paths.{part}"] = str(path)
        with config_errors(recipe.file):
            nlp = init_nlp(recipe.load(paths), use_gpu=recipe.gpu_id)
        output = _ProgressOnly(log or StringIO())
        staging = scratch if dev else None
        run_loop(nlp, staging, use_gpu=recipe.gpu_id, stdout=output, stderr=output)
        return best_checkpoint(nlp, scratch) if dev else nlp


def has_declined(scores: Sequence[float]) -> bool:
    """While the learning rate is high, a checkpoint can lead on small dev data by chance alone."""
    return bool(scores) and max(scores) > scores[-1] + _CHANCE_LEAD


def best_checkpoint(last: Language, staging: Path) -> Language:
    """Agreement with the training data or a term list would choose whatever memorised it best."""
    made = Provenance.of(last.meta)
    scores: list[Any] = [point.dev_f for point in made.history]
    is_ours = bool(made.history) or "nersmith" in str(last.config["training"]["logger"])
    if is_ours and not (made.history_basis.is_accuracy and has_declined(scores)):
        return last
    nlp = load_pipeline(staging / BEST)
    made.write_to(nlp.meta)
    return nlp
