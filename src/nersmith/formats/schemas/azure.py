"""Azure's custom NER: one file of labels, which names a text file for each document."""

import re
from collections.abc import Callable
from typing import Any

from nersmith.data.records import Place, Record, Span
from nersmith.formats.fields import as_label, as_mappings, as_offset, expect

SIGN = re.compile(rb'"projectKind"\s*:\s*"CustomEntityRecognition"')


def read_azure(project: Any, place: Place, text_of: Callable[[str], str]) -> list[Record]:
    (assets,) = as_mappings(
        [expect(project, dict, place, "a project").get("assets")], place, "assets"
    )
    records = []
    for number, document in enumerate(as_mappings(assets.get("documents"), place, "documents"), 1):
        where = Place(place.file, number, "document")
        location = expect(document.get("location"), str, where, "the name of a text file")
        record = Record(text_of(location), where, fields={"id": location}, exported=True)
        for region in as_mappings(document.get("entities"), where, "regions"):
            for label in as_mappings(region.get("labels"), where, "labels"):
                start, length = (as_offset(label.get(key), where) for key in ("offset", "length"))
                name = as_label(label.get("category"), where)
                record.spans.append(Span(start, start + length, name))
        records.append(record)
    return records
