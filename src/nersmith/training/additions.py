"""What a pipeline gets besides the recogniser that is trained: a base, or a term list."""

from collections.abc import Sequence

from spacy.language import Language

from nersmith.data.documents import Document
from nersmith.model.seen import Seen


class Addition:
    """This one adds nothing."""

    seen: Seen | None = None  # what the added parts have learnt from

    def for_training(self, documents: Sequence[Document]) -> Sequence[Document]:
        return documents

    def add_to(self, nlp: Language, train: Sequence[Document], dev: Sequence[Document]) -> Language:
        """The whole pipeline. This is also done for each fold, so it writes and says nothing."""
        return nlp

    def report(self, nlp: Language, train: Sequence[Document]) -> None:
        """On the final pipeline."""


def for_training(
    additions: Sequence[Addition], documents: Sequence[Document]
) -> Sequence[Document]:
    for addition in additions:
        documents = addition.for_training(documents)
    return documents


def assembled(
    additions: Sequence[Addition], nlp: Language, train: Sequence[Document], dev: Sequence[Document]
) -> Language:
    for addition in additions:
        nlp = addition.add_to(nlp, train, dev)
    return nlp
