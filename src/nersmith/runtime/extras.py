"""What we keep on a Doc besides its entities, and the extensions that read it.

It lives in the attributes of an empty span group, the one place that survives both a default
DocBin and the trip between processes.
"""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup

KEY = "nersmith"
MODEL, DOCUMENT, RULE = "model", "document", "rule"

type Finding = tuple[
    int, int, str, float | None, str
]  # start and end characters, label, score, source


def extras(doc: Doc) -> dict[str, Any]:
    return doc.spans[KEY].attrs if KEY in doc.spans else {}


def set_extras(doc: Doc, **values: Any) -> None:
    doc.spans[KEY] = SpanGroup(doc, name=KEY, attrs=extras(doc) | values)


def add_findings(doc: Doc, findings: Iterable[Finding]) -> None:
    """`findings` are in order. Each replaces an earlier one with the same start."""
    if earlier := extras(doc).get("findings"):
        by_start = {finding[0]: finding for finding in (*earlier, *findings)}
        findings = [by_start[start] for start in sorted(by_start)]
    set_extras(doc, findings=list(findings))


def findings_by_span(doc: Doc) -> dict[tuple, Any]:
    return {tuple(finding[:3]): finding for finding in extras(doc).get("findings", ())}


def _finding(span: Span, field: int) -> Any:
    findings = extras(span.doc).get("findings", ())
    index = bisect_left(findings, span.start_char, key=lambda finding: finding[0])
    wanted = (span.start_char, span.end_char, span.label_)
    is_ours = index < len(findings) and tuple(findings[index][:3]) == wanted
    return findings[index][field] if is_ours else None


def score_of(span: Span) -> float | None:
    return _finding(span, 3)


def source_of(span: Span) -> str | None:
    return _finding(span, 4)


def box_around(span: Span) -> list[int] | None:
    """x0, y0, x1 and y1 of the smallest box that holds the span's words."""
    boxes = extras(span.doc).get("boxes", ())
    first = bisect_left(boxes, span.start_char + 1, key=lambda box: box[1])
    within = boxes[first : bisect_left(boxes, span.end_char, key=lambda box: box[0])]
    if not within:
        return None
    _, _, x0, y0, x1, y1 = zip(*within, strict=True)
    return [min(x0), min(y0), max(x1), max(y1)]


def add_extensions() -> None:
    """An extension of the same name, be it the user's or another model wheel's, is left alone."""
    for name, getter in (("score", score_of), ("source", source_of), ("box", box_around)):
        if not Span.has_extension(name):
            Span.set_extension(name, getter=getter)
