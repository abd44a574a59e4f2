"""Terms that annotated data speaks against."""

from collections import Counter
from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span

from nersmith.data.docbin import make_doc
from nersmith.data.documents import Document, Entity
from nersmith.evaluation.comparison import is_open
from nersmith.terms.glossary import Entry
from nersmith.terms.labelling import Labeller

_TOLERATED = 0.05  # the share of a term's matches in the training data that may be slips


def sift(
    entries: list[Entry],
    nlp: Language,
    train: list[Document],
    dev: list[Document],
    rules_first: bool,
) -> tuple[list[Entry], list[Entry]]:
    """The entries to keep, and those that are contradicted. `nlp` has no ruler yet.

    A kept term adds no mistake to the model's on the dev data, so the dev score cannot fall.
    """
    right: Counter[int] = Counter()
    wrong: Counter[int] = Counter()
    if not entries:
        return [], []
    labeller = Labeller(entries, nlp)
    for document in train:
        doc = nlp.make_doc(document.text)
        gold = [span for entity in document.entities if (span := doc.char_span(*entity))]
        for index, agrees in _verdicts(labeller, doc, gold, document, rules_first):
            (right if agrees else wrong)[index] += 1
    bad = {index for index, count in wrong.items() if count > _TOLERATED * (count + right[index])}
    docs = list(nlp.pipe(make_doc(nlp, document) for document in dev))
    contradicted: list[Entry] = []
    while True:  # without a longer term, a shorter one may match in its place
        contradicted += [entries[index] for index in sorted(bad)]
        entries = [entry for index, entry in enumerate(entries) if index not in bad]
        if not entries:
            return entries, contradicted
        labeller = Labeller(entries, nlp) if bad else labeller
        bad = {
            index
            for doc, document in zip(docs, dev, strict=True)
            for index, agrees in _verdicts(labeller, doc, list(doc.ents), document, rules_first)
            if not agrees
        }
        if not bad:
            return entries, contradicted


def _verdicts(
    labeller: Labeller, doc: Doc, present: list[Span], document: Document, rules_first: bool
) -> Iterator[tuple[int, bool]]:
    """Whether each match agrees with the annotation. One that changes nothing is not wrong."""
    known = {Entity(span.start_char, span.end_char, span.label_) for span in present}
    known.update(document.entities)
    is_unknown = is_open(document)
    for entity, index in labeller.find(doc, [] if rules_first else present):
        if entity in known or not is_unknown(entity):
            yield index, entity in known


def with_matches(documents: Iterable[Document], labeller: Labeller) -> None:
    """Add the matches that fall on words outside every entity."""
    for document in documents:
        taken = bytearray(len(document.text))
        for start, end, _ in document.entities:
            taken[start:end] = b"\1" * (end - start)
        found = labeller.label(document.text).entities
        free = [entity for entity in found if 1 not in taken[entity.start : entity.end]]
        document.entities = sorted(document.entities + free)
