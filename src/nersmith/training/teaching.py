"""Let one model label raw text, for another to learn from (distillation)."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from nersmith.data.documents import Document, Entity, PartialLabel, SoftLabels, fingerprint
from nersmith.data.split import draw
from nersmith.evaluation.comparison import predict
from nersmith.runtime.crf import tag_probabilities
from nersmith.runtime.decoding import favoured
from nersmith.runtime.names import factory_name
from nersmith.runtime.predictions import Prediction, by_depth
from nersmith.runtime.recognizer import Recognizer
from nersmith.runtime.splitting import Splitter
from nersmith.runtime.streaming import Tagger
from nersmith.runtime.tags import BEGIN, SINGLE, by_label, tag_names
from nersmith.runtime.words import Batch, in_groups

_CHARACTERS_AT_ONCE = 10_000  # a few seconds of an encoder's work, so that progress shows
_ANNOTATED_SHARE = 0.1  # of what the student reads, at least
_HELD_OUT_SHARE, _HELD_OUT_CHARACTERS = 0.05, 120_000
_NO_WORDS = np.zeros((0, 2), np.int32), np.zeros((0, 1), np.float16)


def choose_texts(texts: Iterable[str], most_words: int, seed: int) -> tuple[list[str], int]:
    """A random choice that has about that many words, and the number that it has."""
    chosen, words = [], 0
    for text in sorted(texts, key=lambda text: draw(seed, fingerprint(text))):
        if words >= most_words:
            break
        chosen.append(text)
        words += len(Splitter()([Document(text).page]).words) - 2
    return chosen, words


def label_texts(
    teacher: Tagger, texts: list[str], track: Callable[[list, str], Iterable]
) -> list[Document]:
    groups = list(in_groups(map(Document, texts), lambda item: len(item.text), _CHARACTERS_AT_ONCE))
    return [
        item for group in track(groups, "Labelling raw text") for item in _labelled(teacher, group)
    ]


def _labelled(teacher: Tagger, documents: list[Document]) -> Iterator[Document]:
    """A recogniser of ours also says how likely each tag is; any other pipeline gives entities."""
    stages = list(teacher.components.values())
    first = next(iter(stages), None)
    if teacher.makes_docs or not isinstance(first, Recognizer) or len(teacher.recognizers) > 1:
        for document, found in predict(teacher, documents):
            yield _taught(document, found, [], *_NO_WORDS)
        return
    pages, settings = [item.page for item in documents], first.settings
    batch = first.split(pages)
    scores = first.encoder.tag_scores(batch)
    predictions = first.annotate_words(batch, scores, [[] for _ in pages])
    for stage in stages[1:]:
        predictions = stage.annotate(pages, predictions)
    outer = np.split(scores, 1 + settings.nested, axis=1)[0]
    chances = tag_probabilities(batch, favoured(outer, settings.entity_bias)).astype(np.float16)
    offsets = np.column_stack([batch.words.starts, batch.words.ends]).astype(np.int32)
    for document, found, rows in zip(documents, predictions, batch.rows, strict=True):
        for rule in (one for one in found if one.score is None):  # which overruled the network
            chances[rows][batch.words[rows].covering(rule.start, rule.end)] = 0
        yield _taught(document, found, settings.labels, offsets[rows], chances[rows])


def _taught(
    document: Document, found: list[Prediction], labels: list[str], *words: np.ndarray
) -> Document:
    outer, inner = by_depth(found)
    return replace(
        document,
        entities=[Entity(*one[:3]) for one in outer],
        nested=sorted(Entity(*one[:3]) for one in inner),
        soft_labels=SoftLabels(labels, *words),
    )


class _MeanOfTwo:
    """Their mean gain over O, for each label that both know; for any other, the first one's."""

    needs_boxes = False

    def __init__(self, first: Recognizer, second: Recognizer) -> None:
        self._first, self._second = first, second

    def tag_scores(self, batch: Batch) -> np.ndarray:
        scores, others = (part.encoder.tag_scores(batch) for part in (self._first, self._second))
        others += scores[:, :1] - others[:, :1]
        own = self._first.settings
        by_label(others)[..., [BEGIN, SINGLE]] += (
            self._second.settings.entity_bias - own.entity_bias
        )
        names = tag_names(own.labels)
        for column, name in enumerate(tag_names(self._second.settings.labels)):
            if name in names:
                scores[:, names.index(name)] += (
                    others[:, column] - scores[:, names.index(name)]
                ) / 2
        return scores


def mean_of(first: Recognizer, second: Recognizer) -> Tagger:
    """A teacher from annotations and one from terms make different mistakes."""
    both = Recognizer.around(_MeanOfTwo(first, second), first.settings)
    return Tagger({"ner": both}, {"ner": factory_name("")}, path=None, meta={})


def student_data(
    annotated: Sequence[Document], taught: list[Document], *, hold_out: bool
) -> tuple[list[Document], list[Document]]:
    """What to learn from, and if asked, some taught texts on which to compare with the teacher."""
    size = min(_HELD_OUT_CHARACTERS, int(_HELD_OUT_SHARE * _size(taught)))
    held = next(in_groups(taught, lambda item: len(item.text), size)) if hold_out else []
    taught = taught[len(held) :]
    # Neither kind of text says that the other's labels are absent.
    ours, theirs = ({e.label for d in part for e in d.entities} for part in (annotated, taught))
    repeats = max(1, round(_ANNOTATED_SHARE * _size(taught) / max(1, _size(annotated))))
    return leaving_open(annotated, theirs - ours) * repeats + leaving_open(
        taught, ours - theirs
    ), held


def leaving_open(documents: Sequence[Document], labels: Collection[str]) -> list[Document]:
    """With every word outside the entities allowed to have one of `labels`."""
    if not labels:
        return list(documents)
    tags = tuple(tag_names(sorted(labels)))
    return [
        replace(
            item, partial_labels=[PartialLabel(0, len(item.text), 1.0, tags), *item.partial_labels]
        )
        for item in documents
    ]


def _size(documents: Sequence[Document]) -> int:
    return sum(len(item.text) for item in documents)
