"""Fingerprints of what a model has seen, so that no score on that is taken for its accuracy.

They stay in the trained folder, and are not packaged.
"""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel

from nersmith.data.advice import template
from nersmith.data.documents import Document, fingerprint
from nersmith.model.folder import read_json
from nersmith.runtime.predictions import Prediction

_FILE = "seen-texts.json"


class Seen(BaseModel):
    train: set[str] = set()
    dev: set[str] = set()
    entities: set[str] = set()
    templates: set[str] = set()  # the training texts without their entities
    # After cross-validation: by `exact_print`, what a model that never saw each text found in it.
    out_of_fold: dict[str, list[Prediction]] = {}

    @staticmethod
    def of(train: Sequence[Document], dev: Sequence[Document]) -> Seen:
        annotated = [item for item in train if not item.soft_labels]
        return Seen(
            train={fingerprint(item.text) for item in train},
            dev={fingerprint(item.text) for item in dev},
            entities=entity_prints(annotated),
            templates={template(item) for item in annotated if item.entities},
        )

    @staticmethod
    def read(folder: Path | None) -> Seen | None:
        stored = read_json(folder, _FILE)
        return None if stored is None else Seen.model_validate(stored)

    def include(self, other: Seen | None) -> None:
        """What a base or a teacher has seen counts too."""
        for name in ("train", "dev", "entities", "templates") if other else ():
            getattr(self, name).update(getattr(other, name))

    def write(self, folder: Path) -> None:
        (folder / _FILE).write_text(self.model_dump_json(), encoding="utf-8")


def exact_print(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def entity_prints(documents: Iterable[Document]) -> set[str]:
    return {
        fingerprint(item.text[start:end])
        for item in documents
        for start, end, _ in (*item.entities, *item.nested)
    }
