"""Our own training data, in the Examples that spaCy's loop hands on."""

from collections.abc import Iterator
from typing import Any, cast

from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.training import Alignment, Example

from nersmith.data.docbin import annotated_doc, to_document
from nersmith.data.documents import Document, Entity
from nersmith.training.targets import Target

_KEY = "nersmith"


class Carrier(Example):
    """An Example with empty Docs: the recogniser reads text, and the loop copies every Doc.

    For tools that look at the data, such as `spacy debug data`, real ones are made on demand.
    """

    def __init__(self, nlp: Language, document: Document, passage: Target | None = None) -> None:
        holder = Doc(nlp.vocab)
        holder.user_data[_KEY] = document, passage
        for name, doc in (("predicted", Doc(nlp.vocab)), ("reference", holder)):
            vars(Example)[name].__set__(self, doc)  # as `x` and `y`, which the loop reads
        self._nlp, self._size = nlp, len(passage) if passage else len(document.text.split())

    def __len__(self) -> int:
        return self._size

    @property  # type: ignore[misc]
    def reference(self) -> Doc:
        document, passage = self.y.user_data[_KEY]
        if passage:
            first, last = int(passage.words.starts[0]), int(passage.words.ends[-1])
            within = (one for one in document.entities if first <= one.start < last)
            moved = [Entity(start - first, end - first, label) for start, end, label in within]
            document = Document(document.text[first:last], moved)
        return annotated_doc(self._nlp, document)

    @property  # type: ignore[misc]
    def predicted(self) -> Doc:
        return cast(Doc, _DocOnDemand(self))

    @property
    def alignment(self) -> Alignment:
        doc = self.reference
        return Example(doc, doc).alignment


class _DocOnDemand:
    """The loop asks each predicted Doc for its length at every step, and for nothing else."""

    def __init__(self, carrier: Carrier) -> None:
        self._carrier = carrier

    def __len__(self) -> int:
        return len(self._carrier)

    def __iter__(self) -> Iterator[Token]:
        return iter(self._carrier.reference)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._carrier.reference, name)


def is_carrier(example: Example) -> bool:
    return _KEY in example.y.user_data


def unpacked(example: Example) -> tuple[Document, Target | None]:
    """The text with its annotations, and the passage of it to learn from if one is ready."""
    return example.y.user_data[_KEY] if is_carrier(example) else (to_document(example.y), None)
