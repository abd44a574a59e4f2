"""Run a pipeline on annotated documents, and set its entities beside the gold ones."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import tee

from nersmith.data.documents import Document, Entity
from nersmith.errors import NersmithError
from nersmith.runtime.predictions import Page, Prediction
from nersmith.runtime.streaming import Tagger


@dataclass(slots=True)
class Comparison:
    document: Document
    gold: set[Entity]
    predictions: list[Prediction]  # those that are scored
    found: list[Prediction]  # all
    unscored: int = 0  # predictions on words whose annotation is unknown, which are left out
    inexpressible: int = 0  # gold spans that the model could not have given

    def is_right(self, prediction: Prediction) -> bool:
        return prediction[:3] in self.gold


def pages_for(tagger: Tagger, documents: Iterable[Document]) -> Iterator[Page]:
    boxed = tagger.needs_boxes
    for document in documents:
        if len(document.text) > tagger.longest_text:
            raise NersmithError(
                f"A text has {len(document.text):,} characters and this pipeline takes "
                f"{tagger.longest_text:,}. Split the text, or train with --config fast."
            )
        if boxed and not document.boxes:
            raise NersmithError("This model was trained with word boxes, and the data has none.")
        yield document.page


def predict(
    tagger: Tagger, documents: Iterable[Document]
) -> Iterator[tuple[Document, list[Prediction]]]:
    inputs, originals = tee(documents)
    for document, (_, found) in zip(
        originals, tagger.stream(pages_for(tagger, inputs)), strict=True
    ):
        yield document, found


def compare_all(
    tagger: Tagger, documents: Iterable[Document], ignored: Collection[str] = ()
) -> list[Comparison]:
    return [compare(*pair, ignored) for pair in predict(tagger, documents)]


def compare(
    document: Document, predictions: list[Prediction], ignored: Collection[str] = ()
) -> Comparison:
    """Predictions of the `ignored` labels are passed over."""
    everything, predictions = predictions, [one for one in predictions if one.label not in ignored]
    gold = {*document.entities, *document.nested, *document.inexpressible}
    compared = Comparison(document, gold, predictions, everything)
    if document.partial_labels:
        is_unknown = is_open(document)
        compared.predictions = [
            found for found in predictions if compared.is_right(found) or not is_unknown(found)
        ]
        compared.unscored = len(predictions) - len(compared.predictions)
    if document.inexpressible:
        compared.inexpressible = len({*document.inexpressible} - {one[:3] for one in predictions})
    return compared


def is_open(document: Document) -> Callable[[Entity | Prediction], bool]:
    """A test of whether the annotation leaves open that a span is an entity.

    Against a term list all else counts as outside: the score then measures agreement.
    """
    unknown = bytearray(len(document.text))
    for partial in document.partial_labels:
        doubt = partial.weight < 1 or len(partial.tags or ()) > 1
        unknown[partial.start : partial.end] = bytes([doubt]) * (partial.end - partial.start)
    for start, end, _ in (*document.entities, *document.inexpressible):
        unknown[start:end] = bytes(end - start)
    return lambda span: 1 in unknown[span.start : span.end]
