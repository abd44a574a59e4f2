"""What a trained folder holds besides the spaCy pipeline, and how to open it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nersmith.data.documents import Document, fingerprint
from nersmith.errors import NersmithError
from nersmith.files import replacing

if TYPE_CHECKING:
    from spacy.language import Language

BEST, LAST = "model-best", "model-last"
META_KEY = "nersmith"
# Neither file is packaged. Both go when the folder is replaced, so they cannot outlive the model.
SEEN_TEXTS = "seen-texts.json"  # fingerprints of the train and dev texts, and of entities
EVALUATION = "evaluation.json"  # the latest scores on other data


def load_pipeline(model: str | Path) -> Language:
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


def labels_of(nlp: Language) -> set[str]:
    return {label for listed in nlp.pipe_labels.values() for label in listed}


def needs_boxes(nlp: Language) -> bool:
    return any(getattr(part, "needs_boxes", False) for _, part in nlp.pipeline)


def recognizers(nlp: Language) -> dict[str, Any]:
    """Ours by name, also those that run on a wheel's own copy of the code."""
    return {name: part for name, part in nlp.components if hasattr(part, "entity_bias")}


def read_json(folder: Path, name: str) -> Any:
    """None if the folder has no such file."""
    path = folder / name
    try:
        return json.loads(path.read_bytes()) if path.is_file() else None
    except ValueError as error:
        raise NersmithError(f"{path} is damaged. Train the model again.") from error


def count_seen(folder: Path, documents: list[Document]) -> dict[str, int] | None:
    """How many of the documents the model was trained on, or chosen with, if that is recorded."""
    seen = read_json(folder, SEEN_TEXTS)
    if seen is None:
        return None
    texts = [fingerprint(document.text) for document in documents]
    return {part: sum(map(set(seen[part]).__contains__, texts)) for part in ("train", "dev")}


def record_for_card(folder: Path, metrics: dict[str, Any]) -> None:
    """Keep the scores with the model, unless they are mostly on texts that it has seen."""
    if metrics["seen"] is not None and 2 * sum(metrics["seen"].values()) < metrics["documents"]:
        with suppress(OSError), replacing(folder / EVALUATION) as draft:  # it may be read-only
            draft.write_text(json.dumps(metrics), encoding="utf-8")


def check_gate(metrics: dict[str, Any] | None, least_f1: float) -> None:
    if not least_f1:
        return
    if metrics is None or metrics["basis"] != "gold":
        raise NersmithError("--min-f1 needs a score on annotated data that the model has not seen.")
    if metrics["ents_f"] < least_f1:
        raise NersmithError(
            f"F1 is {100 * metrics['ents_f']:.2f}, below the {100 * least_f1:g} of --min-f1."
        )
