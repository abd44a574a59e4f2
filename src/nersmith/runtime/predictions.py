"""What goes into a model and what comes out: texts, and spans of their characters."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

MODEL, DOCUMENT, RULE = "model", "document", "rule"

type Boxes = Sequence[Sequence[int]]  # for each word: start, end, x0, y0, x1, y1


class Page(NamedTuple):
    """A text, with where its words stand if it comes from a form."""

    text: str
    boxes: Boxes = ()


class Prediction(NamedTuple):
    """An entity in characters. One without a label marks text that must hold no entity."""

    start: int
    end: int
    label: str
    score: float | None = None
    source: str | None = None
    id: str = ""  # of the rule that found it


def in_order(predictions: Iterable[Prediction]) -> list[Prediction]:
    """By start, and an entity before those inside it."""
    return sorted(predictions, key=lambda found: (found.start, -found.end))


def by_depth[Span: Sequence[Any]](spans: Iterable[Span]) -> tuple[list[Span], list[Span]]:
    """The outermost and the others, of spans that are `in_order`."""
    outer: list[Span] = []
    inner = []
    for span in spans:
        if outer and span[0] < outer[-1][1]:
            inner.append(span)
        else:
            outer.append(span)
    return outer, inner


def with_inner(outer: list[Prediction], inner: list[Prediction]) -> list[Prediction]:
    """`outer`, and each of `inner` that is a part of one of them."""
    outer = in_order(outer)

    def is_held(found: Prediction) -> bool:
        before = bisect_left(outer, found.start + 1, key=lambda one: one.start)
        return (
            before > 0 and found.end <= outer[before - 1].end and found[:2] != outer[before - 1][:2]
        )

    return in_order([*outer, *filter(is_held, inner)]) if inner else outer


def box_around(boxes: Boxes, start: int, end: int) -> list[int] | None:
    """x0, y0, x1 and y1 of the smallest box that holds the words in a range of characters."""
    first = bisect_left(boxes, start + 1, key=lambda box: box[1])
    within = boxes[first : bisect_left(boxes, end, key=lambda box: box[0])]
    if not within:
        return None
    _, _, x0, y0, x1, y1 = zip(*within, strict=True)
    return [min(x0), min(y0), max(x1), max(y1)]


def as_plain(page: Page, predictions: list[Prediction]) -> list[dict[str, Any]]:
    """As `predict` writes them."""
    text, boxes = page
    entities: list[dict[str, Any]] = [
        {
            "start": start,
            "end": end,
            "label": label,
            "text": text[start:end],
            "score": score,
            "source": source,
        }
        for start, end, label, score, source, _ in predictions
    ]
    for entity, found in zip(entities, predictions, strict=True) if boxes else ():
        entity["box"] = box_around(boxes, found.start, found.end)
    return entities
