"""Terms that annotated data speaks against."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nersmith.data.documents import Document
from nersmith.evaluation.comparison import is_open
from nersmith.runtime.predictions import Prediction, by_depth
from nersmith.terms.glossary import Entry
from nersmith.terms.labelling import Labeller

_TOLERATED = 0.05  # the share of a term's matches in the training data that may be slips


def sift(
    entries: list[Entry],
    lang: str,
    train: Sequence[Document],
    dev: list[tuple[Document, list[Prediction]]],
    rules_first: bool,
) -> tuple[list[Entry], list[Entry]]:
    """The entries to keep, and those that are contradicted. `dev` has the model's entities too.

    A kept term adds no mistake to the model's on the dev data, so the dev score cannot fall.
    """
    right: Counter[int] = Counter()
    wrong: Counter[int] = Counter()
    labeller = Labeller(entries, lang)
    annotated = [(item, [Prediction(*entity) for entity in item.entities]) for item in train]
    for index, agrees in _verdicts(labeller, annotated, rules_first):
        (right if agrees else wrong)[index] += 1
    bad = {index for index, count in wrong.items() if count > _TOLERATED * (count + right[index])}
    contradicted: list[Entry] = []
    while True:  # without a longer term, a shorter one may match in its place
        contradicted += [entries[index] for index in sorted(bad)]
        entries = [entry for index, entry in enumerate(entries) if index not in bad]
        labeller = Labeller(entries, lang) if bad else labeller
        bad = {index for index, agrees in _verdicts(labeller, dev, rules_first) if not agrees}
        if not bad:
            return entries, contradicted


def _verdicts(
    labeller: Labeller, tagged: list[tuple[Document, list[Prediction]]], rules_first: bool
) -> Iterator[tuple[int, bool]]:
    """Whether each match agrees with the annotation. One that changes nothing is not wrong."""
    for document, present in tagged:
        known = {*(found[:3] for found in present), *document.entities, *document.nested}
        is_unknown = is_open(document)
        for entity, index in labeller.find(
            document.text, [] if rules_first else by_depth(present)[0]
        ):
            if entity in known or not is_unknown(entity):
                yield index, entity in known


def with_matches(documents: Iterable[Document], labeller: Labeller) -> list[Document]:
    """With the matches that fall on words outside every entity."""
    labelled = []
    for document in documents:
        taken = bytearray(len(document.text))
        for start, end, _ in document.entities:
            taken[start:end] = b"\1" * (end - start)
        found = [] if document.soft_labels else labeller.label(document.text).entities
        free = [entity for entity in found if 1 not in taken[entity.start : entity.end]]
        labelled.append(replace(document, entities=sorted(document.entities + free)))
    return labelled
