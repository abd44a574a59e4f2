"""What a trained folder holds besides the spaCy pipeline, and how to open it."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nersmith.errors import NersmithError

if TYPE_CHECKING:
    from spacy.language import Language

BEST = "model-best"
META_KEY = "nersmith"
# Neither file is packaged. Both go when the folder is replaced, so they cannot outlive the model.
SEEN_TEXTS = "seen-texts.json"  # fingerprints of the train and dev texts
EVALUATION = "evaluation.json"  # the latest scores on other data


def load_pipeline(model: str | Path) -> "Language":
    """A folder, or the name of an installed pipeline."""
    import spacy

    if Path(model, BEST).is_dir():
        raise NersmithError(f"{model} holds the model one level down. Name {Path(model, BEST)}.")
    try:
        return spacy.load(model)
    except Exception as error:  # any component's reader may raise anything on a damaged file
        reason = "no such folder or package" if "[E050]" in str(error) else str(error).strip()
        raise NersmithError(
            f"{model}: cannot be loaded as a spaCy pipeline ({reason}). "
            f"Name the {BEST} folder that training wrote."
        ) from error


def read_json(folder: Path, name: str) -> Any:
    """None if the folder has no such file."""
    path = folder / name
    try:
        return json.loads(path.read_bytes()) if path.is_file() else None
    except ValueError as error:
        raise NersmithError(f"{path} is damaged. Train the model again.") from error
