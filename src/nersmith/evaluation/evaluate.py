"""Score a pipeline on documents, from their raw text."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from spacy.language import Language

from nersmith.documents import Document, fingerprint
from nersmith.errors import NersmithError
from nersmith.evaluation.scores import score
from nersmith.files import replacing
from nersmith.model_folder import EVALUATION, SEEN_TEXTS, read_json

Track = Callable[[list[Document]], Iterable[Document]]


def evaluate(nlp: Language, documents: list[Document], track: Track = iter) -> dict[str, Any]:
    """`track` may wrap the documents in a progress display."""
    longest = max(len(document.text) for document in documents)
    if longest > nlp.max_length:
        raise NersmithError(
            f"A text has {longest:,} characters and this pipeline takes {nlp.max_length:,}. "
            "Split the text, or train with --config fast."
        )
    docs = nlp.pipe((document.text for document in documents), batch_size=64)
    return score(zip(docs, track(documents), strict=True))


def count_seen(folder: Path, documents: list[Document]) -> dict[str, int] | None:
    """How many of the documents the model was trained on, or chosen with, if that is recorded."""
    seen = read_json(folder, SEEN_TEXTS)
    if seen is None:
        return None
    texts = [fingerprint(document.text) for document in documents]
    return {part: sum(map(set(known).__contains__, texts)) for part, known in seen.items()}


def record_for_card(folder: Path, metrics: dict[str, Any]) -> None:
    """Keep the scores with the model, unless they are mostly on texts that it has seen."""
    if metrics["seen"] is not None and 2 * sum(metrics["seen"].values()) < metrics["documents"]:
        with suppress(OSError), replacing(folder / EVALUATION) as draft:  # it may be read-only
            draft.write_text(json.dumps(metrics), encoding="utf-8")
