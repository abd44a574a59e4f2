"""What raw text adds to training: a teacher's labels for it."""

from collections.abc import Collection, Sequence
from pathlib import Path

from spacy.language import Language

from nersmith.data.documents import Document, fingerprint
from nersmith.errors import NersmithError
from nersmith.model.folder import read_json
from nersmith.model.meta import Provenance, Teacher, record
from nersmith.model.seen import Seen
from nersmith.runtime.streaming import Tagger
from nersmith.steps.data import Data, Reader
from nersmith.training.additions import Addition
from nersmith.training.teaching import choose_texts


def raw_texts(
    inputs: Sequence[Data], reader: Reader, others: Collection[Document], most_words: int, seed: int
) -> list[str]:
    """Less those among `others`: the annotated, dev and test texts."""
    known = {fingerprint(item.text) for item in others}
    texts = {fingerprint(text): text for data in inputs for text in reader.texts(data)}
    new = [text for key, text in texts.items() if key not in known]
    if len(new) < len(texts):
        reader.reporter.note(
            f"Left out {len(texts) - len(new):,} raw text(s) that are annotated too"
        )
    if len(new) < 2:
        raise NersmithError("--texts needs at least two texts besides the annotated ones.")
    chosen, words = choose_texts(new, most_words, seed)
    rest = f" of {len(new):,}, chosen at random; --raw-words allows more" * (len(chosen) < len(new))
    reader.reporter.note(f"Using {words:,} words of raw text, in {len(chosen):,} text(s){rest}")
    return chosen


class Taught(Addition):
    """Keeps with a student what is known of its teacher."""

    def __init__(self, folder: Path | None) -> None:
        self._meta, self.seen = read_json(folder, "meta.json") or {}, Seen.read(folder)

    def report(self, nlp: Language, train: Sequence[Document]) -> None:
        made = Provenance.of(self._meta)
        teacher = Teacher(texts=sum(bool(item.soft_labels) for item in train))
        if made.data and made.basis.is_accuracy:
            teacher.f1, teacher.basis = self._meta["performance"]["ents_f"], made.basis
        record(nlp.meta, teacher=teacher)


def require_plain_text(teacher: Tagger | None, annotated: Sequence[Document]) -> None:
    if any(item.boxes for item in annotated) or (teacher and teacher.needs_boxes):
        raise NersmithError("Raw text cannot teach a model of words with boxes. Leave out --texts.")
