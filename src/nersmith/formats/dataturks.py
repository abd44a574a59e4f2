"""DataTurks: JSON Lines whose end offsets are inclusive."""

from typing import Any

from nersmith.data.records import Fault, Place, Record, Span
from nersmith.formats.fields import as_mappings, expect
from nersmith.formats.offsets import read_span


def read_dataturks(fields: dict[str, Any], place: Place) -> Record:
    text = expect(fields.get("content"), str, place, 'the text under "content"')
    record = Record(text, place, fields=fields, exported=True)
    record.unopened = fields.get("annotation") is None
    for annotation in as_mappings(fields.get("annotation"), place, "annotations"):
        labels = annotation.get("label")
        for point in as_mappings(annotation.get("points"), place, "points"):
            for span in read_span({**point, "label": labels or "(none)"}, place):
                fault = None if labels else Fault.UNLABELLED
                record.spans.append(
                    Span(span.start, span.end + 1, span.label, span.quote, fault=fault)
                )
    return record
