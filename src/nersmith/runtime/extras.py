"""What we keep on a Doc besides its entities, and the extensions of a span.

A score is part of its entity's `id_`, the one thing about a span that survives a default DocBin,
`n_process`, `Doc.from_docs` and `Span.as_doc`. What belongs to a whole Doc, such as its boxes, is
in the attributes of an empty span group.
"""

from bisect import bisect_left
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup

from .predictions import DOCUMENT, MODEL, RULE, Prediction, box_around

KEY = "nersmith"


def extras(doc: Doc) -> dict[str, Any]:
    return doc.spans[KEY].attrs if KEY in doc.spans else {}


def set_extras(doc: Doc, **values: Any) -> None:
    doc.spans[KEY] = SpanGroup(doc, name=KEY, attrs=extras(doc) | values)


def span_id(found: Prediction) -> str:
    """Tokens keep an id when another entity takes them over, so it says whose it is."""
    if found.id or not found.source:
        return found.id
    return f"{found.source}|{found.score or 0}|{found.end - found.start}|{found.label}"


def as_prediction(span: Span) -> Prediction:
    start, end, label = span.start_char, span.end_char, span.label_
    match span.id_.split("|", 3):
        case [source, score, size, owner] if source in (MODEL, DOCUMENT, RULE):
            if (size, owner) != (str(end - start), label):
                return Prediction(start, end, label)
            return Prediction(start, end, label, None if source == RULE else float(score), source)
    # A score is listed apart if a rule's id has its place, or if the wheel is of format 1 or 2.
    listed = extras(span.doc).get("findings", ())
    for found in listed[bisect_left(listed, start, key=lambda row: row[0]) :][:1]:
        if tuple(found[:3]) == (start, end, label):
            return Prediction(*found)._replace(id=span.id_)
    return Prediction(start, end, label, None, RULE if span.id else None, span.id_)


def score_of(span: Span) -> float | None:
    return as_prediction(span).score


def source_of(span: Span) -> str | None:
    return as_prediction(span).source


def box_of(span: Span) -> list[int] | None:
    return box_around(extras(span.doc).get("boxes", ()), span.start_char, span.end_char)


def add_extensions() -> None:
    """One of the user's is left alone. One from another model wheel may be too old to read ours."""
    for name, getter in (("score", score_of), ("source", source_of), ("box", box_of)):
        present = Span.get_extension(name)
        if not present or getattr(present[2], "__module__", "").endswith(".runtime.extras"):
            Span.set_extension(name, getter=getter, force=True)
