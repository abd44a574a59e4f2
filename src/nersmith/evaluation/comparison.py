"""Run a pipeline on annotated documents, and set its entities beside the gold ones."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import tee
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from nersmith.data.docbin import make_doc, token_offsets
from nersmith.data.documents import Document, Entity
from nersmith.errors import NersmithError
from nersmith.model.folder import needs_boxes
from nersmith.runtime.extras import findings_by_span


class Prediction(NamedTuple):
    start: int
    end: int
    label: str
    score: float | None = None
    source: str | None = None


@dataclass(slots=True)
class Comparison:
    document: Document
    gold: set[Entity]
    predictions: list[Prediction]
    unscored: int = 0  # predictions on words whose annotation is unknown, which are left out
    inexpressible: int = 0  # gold spans that the model could not have given

    def is_right(self, prediction: Prediction) -> bool:
        return prediction[:3] in self.gold


def predictions_of(doc: Doc) -> list[Prediction]:
    known = findings_by_span(doc)
    spans = [(span.start_char, span.end_char, span.label_) for span in doc.ents]
    return [Prediction(*known.get(span, span)) for span in spans]


def predict(
    nlp: Language, documents: Iterable[Document]
) -> Iterator[tuple[Document, Doc, list[Prediction]]]:
    boxed = needs_boxes(nlp)

    def tokenized(document: Document) -> Doc:
        if len(document.text) > nlp.max_length:
            raise NersmithError(
                f"A text has {len(document.text):,} characters and this pipeline takes "
                f"{nlp.max_length:,}. Split the text, or train with --config fast."
            )
        if boxed and not document.boxes:
            raise NersmithError("This model was trained with word boxes, and the data has none.")
        return make_doc(nlp, document)

    inputs, originals = tee(documents)
    for document, doc in zip(
        originals, nlp.pipe(map(tokenized, inputs), batch_size=64), strict=True
    ):
        yield document, doc, predictions_of(doc)


def compare_all(
    nlp: Language, documents: Iterable[Document], ignored: Collection[str] = ()
) -> list[Comparison]:
    """Predictions of the `ignored` labels are passed over."""
    return [
        compare(document, [found for found in predictions if found.label not in ignored], doc)
        for document, doc, predictions in predict(nlp, documents)
    ]


def compare(
    document: Document, predictions: list[Prediction], doc: Doc | None = None
) -> Comparison:
    compared = Comparison(document, {*document.entities, *document.inexpressible}, predictions)
    if document.partial_labels:
        is_unknown = is_open(document)
        compared.predictions = [
            found for found in predictions if compared.is_right(found) or not is_unknown(found)
        ]
        compared.unscored = len(predictions) - len(compared.predictions)
    if doc is not None and (missed := compared.gold.difference(found[:3] for found in predictions)):
        starts, ends = (set(side.tolist()) for side in token_offsets(doc))
        off_edges = {span for span in missed if span.start not in starts or span.end not in ends}
        compared.inexpressible = len(off_edges | missed.intersection(document.inexpressible))
    return compared


def is_open(document: Document) -> Callable[[Entity | Prediction], bool]:
    """A test of whether the annotation leaves open that a span is an entity.

    Against a term list all else counts as outside: the score then measures agreement.
    """
    unknown = bytearray(len(document.text))
    for hint in document.partial_labels[document.weak :]:
        doubt = hint.weight < 1 or len(hint.tags or ()) > 1
        unknown[hint.start : hint.end] = bytes([doubt]) * (hint.end - hint.start)
    for start, end, _ in (*document.entities, *document.inexpressible):
        unknown[start:end] = bytes(end - start)
    return lambda span: 1 in unknown[span.start : span.end]
