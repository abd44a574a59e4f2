"""Label Studio's full JSON. Its JSON-MIN and CSV are plain texts with offsets."""

from typing import Any

from nersmith.formats.fields import as_mappings, expect, first, plain_keys, plain_name
from nersmith.formats.offsets import TEXT_KEYS, read_span
from nersmith.records import Place, Record, shorten


def read_task(task: dict[str, Any], place: Place) -> list[Record]:
    """A record for each annotation of the task. A model's predictions are not annotations."""
    data = plain_keys(expect(task.get("data"), dict, place, 'an object under "data"'))
    annotations = as_mappings(first(task, ("annotations", "completions")), place, "annotations")
    results = [
        as_mappings(annotation.get("result"), place, "results") for annotation in annotations
    ]
    targets = [plain_name(str(result.get("toname"))) for listed in results for result in listed]
    text = _text(data, targets, place)
    fields = {**task, **data}
    if not annotations:
        return [Record(text, place, fields=fields, exported=True, unopened=True)]

    records: list[Record] = []
    seen_one = False
    for annotation, listed in zip(annotations, results, strict=True):
        record = Record(text, place, fields=fields, exported=True)
        record.rejected = bool(annotation.get("wascancelled") or annotation.get("skipped"))
        record.second_opinion = seen_one
        seen_one = seen_one or not record.rejected
        for result in listed:
            value = result.get("value")
            if isinstance(value, dict) and "labels" in value:
                record.spans += read_span(plain_keys(value), place)
        records.append(record)
    return records


def _text(data: dict[str, Any], targets: list[str], place: Place) -> str:
    strings = [key for key, value in data.items() if isinstance(value, str)]
    text = first(data, [*targets, *TEXT_KEYS, *(strings if len(strings) == 1 else ())], str)
    if text is None:
        raise place.error(
            f'it is unclear which of {shorten(strings)} in "data" is the text. Name it "text".'
        )
    return text
