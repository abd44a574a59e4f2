"""Label Studio's full JSON. Each annotation is brought to the shape of its JSON-MIN."""

from collections import defaultdict
from typing import Any

from nersmith.data.fields import plain_keys, plain_name
from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record, shorten
from nersmith.formats.fields import as_mappings, first
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas import keys, regions
from nersmith.formats.schemas.entries import Entry
from nersmith.formats.schemas.offsets import read_offsets
from nersmith.formats.schemas.sentences import to_records

_ANNOTATIONS = ("annotations", "completions")
_SPANS = "spans of "  # begins a key that no field of a task can have


def is_task(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("data"), dict)


def read_tasks(tasks: list[Entry], options: ReadOptions, notes: Notes) -> list[Record]:
    """A record for each annotation of each task, and for each of its texts that is annotated."""
    annotations = [(task, one) for task in tasks for one in _annotations(task, notes)]
    if any(
        regions.is_region(result.get("value")) for _, one in annotations for result in _results(one)
    ):
        return _read_pages(annotations, options, notes)
    entries, text_keys = [], {}
    for task, annotation in annotations:
        data = plain_keys(task.fields["data"])
        fields: dict[str, Any] = {
            key: value for key, value in data.items() if isinstance(value, str)
        }
        fields.pop("answer", None)  # which is a text here, and not Prodigy's verdict
        fields["id"] = task.place.number
        if annotation is not None:
            fields["annotationid"] = True
            fields["wascancelled"] = _is_cancelled(annotation)
        for target, spans in _spans(_results(annotation), task.place, notes).items():
            fields[_SPANS + target] = spans
            text_keys[_SPANS + target] = plain_name(target)
        entries.append(Entry(fields, task.place, {**task.written, **task.fields["data"]}))
    if not text_keys:
        _name_the_text(entries)
    return read_offsets(entries, list(text_keys), options, notes, text_keys)


def _annotations(task: Entry, notes: Notes) -> list[dict[str, Any] | None]:
    """Those that count: the ground truth outranks the others. None stands for an unopened task."""
    file = task.place.file
    for key in ("predictions", "drafts"):
        if task.fields.get(key):
            notes.left(f"{key!r}, which no annotator has submitted", file)
    found = as_mappings(first(task.fields, _ANNOTATIONS), task.place, "annotations")
    for annotation in found:
        if annotation.get("result") != []:
            annotation["result"] = as_mappings(annotation.get("result"), task.place, "results")
    if len(found) > 1 and (truths := [one for one in found if _is_truth(one)]):
        notes.left("the other annotations of tasks that have a ground truth", file)
        return [*truths]
    return [*found] or [None]


def _is_truth(annotation: dict[str, Any]) -> bool:
    return bool(annotation.get("groundtruth")) and not _is_cancelled(annotation)


def _is_cancelled(annotation: dict[str, Any]) -> bool:
    return bool(annotation.get("wascancelled") or annotation.get("skipped"))


def _results(annotation: dict[str, Any] | None) -> list[dict[str, Any]]:
    return [] if annotation is None else annotation["result"]


def _spans(results: list[dict[str, Any]], place: Place, notes: Notes) -> dict[str, list[Any]]:
    """By the name of the text that they mark."""
    if not results:
        return {}
    spans = defaultdict(list)
    values = [(r, r["value"] if isinstance(r.get("value"), dict) else {}) for r in results]
    labelled = {str(r["id"]) for r, value in values if "labels" in value and "id" in r}
    for result, value in values:
        kind = str(result.get("type", "labels"))
        # A taxonomy on a region that has a label already is an attribute of that region.
        is_taxonomy = (
            value.keys() >= {"taxonomy", "start"} and str(result.get("id")) not in labelled
        )
        if "labels" in value or is_taxonomy or any(str(key).endswith("labels") for key in value):
            if "startOffset" in value and "labels" in value:  # the Labels tag on a HyperText
                value = {"hypertextlabels": value["labels"]}
            spans[str(result.get("toname", "text"))].append(value)
        else:
            notes.left(f"results of the type {shorten(kind)}, which are not entities", place.file)
    return spans


def _name_the_text(entries: list[Entry]) -> None:
    """Where no span shows which field is the text, the only string is."""
    for fields, *_ in entries:
        strings = [value for value in fields.values() if isinstance(value, str)]
        if len(strings) == 1 and first(fields, keys.TEXT) is None:
            fields["text"] = strings[0]


def _read_pages(
    annotations: list[tuple[Entry, dict[str, Any] | None]], options: ReadOptions, notes: Notes
) -> list[Record]:
    pages, seen = [], set()
    for task, annotation in annotations:
        if annotation is None or _is_cancelled(annotation):
            notes.left("tasks without a finished annotation, and so without words", task.place.file)
        elif task.place in seen:
            raise task.place.error(
                "the page has several annotations, whose regions cannot be compared. Mark one as "
                "the ground truth."
            )
        else:
            seen.add(task.place)
            marked = [
                {f"original_{side}": result.get(f"original{side}") for side in ("width", "height")}
                | result["value"]
                for result in _results(annotation)
                if regions.is_region(result.get("value"))
            ]
            fields = {**task.written, **task.fields["data"]}
            pages.append(regions.label_studio_page(marked, task.place, fields))
    return to_records(pages, options, notes)
