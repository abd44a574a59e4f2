"""Label Studio's full JSON. Its JSON-MIN and CSV are plain texts with offsets."""

from collections import Counter
from typing import Any

from nersmith.data.records import Place, Record, shorten
from nersmith.formats.fields import as_mappings, first, plain_keys
from nersmith.formats.offsets import TEXT_KEYS, read_span


def read_tasks(tasks: list[tuple[dict[str, Any], Place]]) -> list[Record]:
    """A record for each annotation of each task. A model's predictions are not annotations."""
    read = [(plain_keys(task["data"]), _annotations(task, place)) for task, place in tasks]
    # The export does not say which field was annotated: it is the one that the spans quote.
    quoted = Counter(
        key
        for data, records in read
        for record in records
        for span in record.spans
        for key, value in data.items()
        if isinstance(value, str) and span.quote and value[span.start : span.end] == span.quote
    )
    keys = [*sorted(quoted, key=lambda key: (-quoted[key], key not in TEXT_KEYS)), *TEXT_KEYS]
    for data, records in read:
        for record in records:
            record.text, record.fields = _text(data, keys, record.place), {**record.fields, **data}
    return [record for _, records in read for record in records]


def _annotations(task: dict[str, Any], place: Place) -> list[Record]:
    records: list[Record] = []
    seen_one = False
    listed = first(task, ("annotations", "completions"))
    for annotation in as_mappings(listed, place, "annotations"):
        record = Record("", place, fields=task, exported=True)
        record.rejected = bool(annotation.get("wascancelled") or annotation.get("skipped"))
        record.second_opinion = seen_one
        seen_one = seen_one or not record.rejected
        for result in as_mappings(annotation.get("result"), place, "results"):
            value = result.get("value")
            if isinstance(value, dict) and "labels" in value:
                record.spans += read_span(plain_keys(value), place)
        records.append(record)
    return records or [Record("", place, fields=task, exported=True, unopened=True)]


def _text(data: dict[str, Any], keys: list[str], place: Place) -> str:
    strings = [key for key, value in data.items() if isinstance(value, str)]
    text = first(data, [*keys, *(strings if len(strings) == 1 else ())], str)
    if text is None:
        raise place.error(
            f'it is unclear which of {shorten(strings)} in "data" is the text. Name it "text".'
        )
    return text
