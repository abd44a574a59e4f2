"""What a model records of how it was made and scored: `meta["nersmith"]`."""

from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from nersmith.data.documents import Document, fingerprint
from nersmith.errors import NersmithError

_KEY = "nersmith"


class Basis(StrEnum):
    """What scores were measured against."""

    GOLD = "gold"  # annotations of texts that the model did not learn from
    DEV = "dev"  # the same, but the model's settings were chosen on them
    CROSS_VALIDATION = "cross-validation"  # each text tagged by a like model that never saw it
    TRAINING = "training"  # annotations of texts that it learnt from
    RULES = "agreement"  # the matches of a term list
    TEACHER = "teacher"  # another model's entities

    @property
    def is_accuracy(self) -> bool:
        """If not, a score is only agreement, and is never called F1."""
        return self in (Basis.GOLD, Basis.DEV, Basis.CROSS_VALIDATION)

    @staticmethod
    def of(documents: Sequence[Document], learnt: Collection[str]) -> Basis:
        """For dev data. `learnt` has the fingerprints of the training texts."""
        if all(item.weak for item in documents):
            return Basis.RULES
        if all(item.soft_labels for item in documents):
            return Basis.TEACHER
        is_seen = all(fingerprint(item.text) in learnt for item in documents)
        return Basis.TRAINING if is_seen else Basis.GOLD


class DataPart(BaseModel):
    sha256: str
    documents: int


class Checkpoint(BaseModel):
    step: int
    loss: float  # summed since the one before
    dev_f: float


class HeldOutTerms(BaseModel):
    terms: int
    mentions: int
    recall: float


class ScoredOn(BaseModel):
    part: Literal["dev", "test"]
    documents: int
    sha256: str | None = None


class Teacher(BaseModel):
    """Of the model that labelled raw text for this one."""

    texts: int
    f1: float | None = None  # its own, where it has one
    basis: Basis | None = None


class BaseChange(BaseModel):
    """How many of the base's entities an update changed, on the texts of the new data."""

    texts: int
    entities: int
    changed: int
    annotated: int = 0  # of those, how many stand where the new data has an entity


class Provenance(BaseModel):
    """Every field has a default, since any spaCy pipeline can be evaluated or packaged."""

    pretrained_sha256: str | None = None
    first_loss: float | None = None  # of one step, before any learning
    history: list[Checkpoint] = []
    history_basis: Basis = Basis.GOLD
    basis: Basis = Basis.GOLD  # of meta["performance"]
    pipeline_sha256: str | None = None  # of the weights and settings that those scores are of
    folds: int | None = None
    data: dict[str, DataPart] = {}  # "train" and "dev"
    config: str | None = None
    config_sha256: str | None = None
    seed: int | None = None
    versions: dict[str, str] = {}
    optional_labels: list[str] = []  # scored only on data that annotates them
    held_out_terms: HeldOutTerms | None = None
    teacher: Teacher | None = None
    updated: bool = False
    base_change: BaseChange | None = None
    tags: list[str] = []  # the tag scheme of an NERModel
    scored_on: ScoredOn | None = None  # in a wheel

    @staticmethod
    def of(meta: Mapping[str, Any]) -> Provenance:
        try:
            return Provenance.model_validate(meta.get(_KEY, {}))
        except ValidationError as error:
            raise NersmithError("The model's meta.json is damaged. Train it again.") from error

    def write_to(self, meta: dict[str, Any]) -> None:
        meta[_KEY] = self.model_dump(mode="json", exclude_none=True)


def record(meta: dict[str, Any], **facts: Any) -> None:
    """Set some fields of a pipeline's provenance."""
    Provenance.model_validate(dict(Provenance.of(meta)) | facts).write_to(meta)
