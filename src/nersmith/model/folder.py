"""How to open a trained folder, and what tells one model from another."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nersmith.errors import NersmithError
from nersmith.runtime.recognizer import Recognizer
from nersmith.runtime.streaming import Tagger
from nersmith.runtime.terms import TermMatcher

if TYPE_CHECKING:
    from spacy.language import Language

BEST, LAST, TEACHER = "model-best", "model-last", "model-teacher"


def load_pipeline(model: str | Path) -> Language:
    """A folder, or the name of an installed pipeline."""
    import spacy

    with _loading(model):
        return spacy.load(model)


def load_tagger(model: str | Path) -> Tagger:
    """The same for tagging only, which is far quicker."""
    with _loading(model):
        return Tagger.load(model)


@contextmanager
def _loading(model: str | Path) -> Iterator[None]:
    if Path(model, BEST).is_dir():
        raise NersmithError(f"{model} holds the model one level down. Name {Path(model, BEST)}.")
    try:
        yield
    except Exception as error:  # any component's reader may raise anything on a damaged file
        reason = "no such folder or package" if "[E050]" in str(error) else str(error).strip()
        raise NersmithError(
            f"{model}: cannot be loaded as a spaCy pipeline ({reason}). "
            f"Name the {BEST} folder that training wrote."
        ) from error


def pipeline_sha256(tagger: Tagger) -> str:
    """Of all that decides what the pipeline finds: its weights, settings and terms."""
    hashed = hashlib.sha256()
    for part in tagger.components.values():
        if isinstance(part, Recognizer):  # without the weights for training
            contents = [data for _, data in sorted(Recognizer.to_files(part).items())]
        elif isinstance(part, TermMatcher):
            contents = [*part.to_files().values(), bytes([part.overwrite_ents])]
        else:
            contents = [part.to_bytes(exclude=["vocab"])] if hasattr(part, "to_bytes") else []
        for content in contents:
            hashed.update(content)
    return hashed.hexdigest()


def read_json(folder: Path | None, name: str) -> Any:
    """None if the folder has no such file."""
    if folder is None or not (path := folder / name).is_file():
        return None
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise NersmithError(f"{path} is damaged. Train the model again.") from error
