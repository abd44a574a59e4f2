"""Show an update the base's own entities, so that it does not take them for a new label.

New data seldom has many of the old labels' entities, and a network that has never seen a disease
may call one a clinician. The base's texts are gone, but its folder lists their entities. So copies
of the new texts get those in place of some ordinary words.
"""

import random
from collections.abc import Iterable, Iterator, Sequence

import regex
from spacy.language import Language

from nersmith.data.documents import Document, Entity, PartialLabel, fingerprint
from nersmith.model.seen import Seen
from nersmith.runtime.tags import tag_names

_WORD = regex.compile(r"(?<!\S)\p{L}{4,}(?![^\s.,;])")
_REPLACED_SHARE = 0.3
_MOST_MENTIONS, _MOST_COPIES = 3_000, 10


def keep_mentions(nlp: Language, documents: Iterable[Document]) -> None:
    """Among the pipeline's strings, which are not packaged."""
    for item in documents:
        for start, end, _ in () if item.soft_labels else item.entities:
            nlp.vocab.strings.add(item.text[start:end])


def kept_mentions(nlp: Language, seen: Seen | None) -> list[str]:
    known = seen.entities if seen else set()
    return sorted(text for text in nlp.vocab.strings if fingerprint(text) in known)


def rehearsed(
    documents: Sequence[Document], mentions: Sequence[str], labels: Sequence[str]
) -> Iterator[Document]:
    """Copies, until each mention has stood in one. It may have one of `labels` there, or none."""
    chance = random.Random(0)
    taken_over = {fingerprint(d.text[start:end]) for d in documents for start, end, _ in d.entities}
    waiting = [text for text in mentions if fingerprint(text) not in taken_over]
    waiting = chance.sample(waiting, min(len(waiting), _MOST_MENTIONS))
    plain = [d for d in documents if not (d.weak or d.boxes or d.nested or d.partial_labels)]
    tags = tuple(tag_names(labels))
    for document in plain * _MOST_COPIES:
        if not waiting:
            return
        is_free = bytearray([1]) * len(document.text)
        for start, end, _ in document.entities:
            is_free[start:end] = bytes(end - start)
        words = (word.span() for word in _WORD.finditer(document.text) if is_free[word.start()])
        slots = [(*span, "") for span in words if chance.random() < _REPLACED_SHARE]
        copy, done = Document(""), 0
        for start, end, label in sorted([*document.entities, *slots[: len(waiting)]]):
            copy.text += document.text[done:start]
            first, done = len(copy.text), end
            copy.text += document.text[start:end] if label else waiting.pop()
            if label:
                copy.entities.append(Entity(first, len(copy.text), label))
            else:
                copy.partial_labels.append(PartialLabel(first, len(copy.text), 1.0, tags))
        copy.text += document.text[done:]
        yield copy
