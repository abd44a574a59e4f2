"""Pages whose words are grouped into labelled regions: FUNSD, and Label Studio's OCR."""

import math
from collections.abc import Mapping
from typing import Any

from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record, shorten
from nersmith.formats.containers.python_literals import parse_cell
from nersmith.formats.fields import as_label, as_list, as_mappings, expect, first
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas.entries import LISTED, Entry
from nersmith.formats.schemas.sentences import Sentence, to_records

type _Region = tuple[list[tuple[str, Any]], str | None]  # its words with their boxes, and its label

_FORMS = ("form", "document")  # FUNSD's key and XFUND's
_OUTSIDE = ("other", "o")
_GEOMETRY = ("x", "y", "width", "height", "rotation", "points")
_PER_CENT = (100, 100)


def is_funsd(fields: dict[str, Any]) -> bool:
    match first(fields, _FORMS):
        case [{"words": list(), "label": _}, *_]:
            return True
    return False


def read_funsd(entries: list[Entry], options: ReadOptions, notes: Notes) -> list[Record]:
    pages = []
    for fields, place, written in entries:
        found: list[_Region] = []
        for region in as_mappings(first(fields, _FORMS), place, "regions"):
            words = [
                (expect(word.get("text"), str, place, "a word's text").strip(), word.get("box"))
                for word in as_mappings(region.get("words"), place, "words")
            ]
            found.append(
                ([word for word in words if word[0]], as_label(region.get("label"), place))
            )
            if region.get("linking"):
                notes.left("'linking': relations", place.file)
        pages.append(_page(found, place, written))
        match fields.get("img"):
            case {"width": width, "height": height}:
                pages[-1].page_size = (width, height)
            case _ if options.page_size is None:
                notes.add(
                    "boxes are taken as they stand, since no --page-size is given", place.file
                )
    return to_records(pages, options, notes)


def is_region(value: Any) -> bool:
    return isinstance(value, dict) and ("points" in value or value.keys() >= {"x", "y", "width"})


def is_ocr_row(fields: dict[str, Any]) -> bool:
    """A row of Label Studio's JSON-MIN or CSV, with regions of an image."""
    return "annotationid" in fields and any(
        '"original_width"' in value[:400]
        if isinstance(value, str)
        else isinstance(value, list) and is_region(next(iter(value), None))
        for value in fields.values()
    )


def read_ocr_rows(entries: list[Entry], options: ReadOptions, notes: Notes) -> list[Record]:
    """Here a transcription has no box, and belongs to the region at its position in the list."""
    pages = []
    for fields, place, written in entries:
        lists = {
            key: parse_cell(value, place) if isinstance(value, str) and _is_listed(value) else value
            for key, value in fields.items()
        }
        shapes = [v for one in lists.values() if isinstance(one, list) for v in one if is_region(v)]
        distinct = list({_geometry(shape): shape for shape in shapes}.values())
        texts = first(lists, ["transcription"]) or next(
            (v for v in lists.values() if isinstance(v, list) and v and not is_region(v[0])), []
        )
        texts = [texts] if isinstance(texts, str) else as_list(texts, place, "transcriptions")
        if len(texts) != len(distinct):
            raise place.error(
                f"there are {len(distinct)} regions but {len(texts)} transcriptions, so it is "
                "unclear which belongs to which. Export the project as JSON."
            )
        transcribed = [
            text if is_region(text) else shape | {"text": text}
            for shape, text in zip(distinct, texts, strict=True)
        ]
        pages.append(label_studio_page([*shapes, *transcribed], place, written))
    return to_records(pages, options, notes)


def _is_listed(value: str) -> bool:
    return bool(LISTED.match(value)) and value.startswith(('["', "[{"))


def label_studio_page(values: list[Any], place: Place, fields: Mapping[str, Any]) -> Sentence:
    """A region's shape, label and text are separate values, which have the same geometry."""
    merged: dict[str, dict[str, Any]] = {}
    for value in values:
        region = merged.setdefault(_geometry(value), {})
        labels = first(value, ("labels", "rectanglelabels", "polygonlabels"), list) or []
        region |= value | {"labels": [*region.get("labels", ()), *labels]}
    found: list[_Region] = []
    for region in merged.values():
        labels = list(dict.fromkeys(as_label(label, place) for label in region["labels"]))
        text = region.get("text") or ""
        words = " ".join(map(str, text) if isinstance(text, list) else [str(text)]).split()
        if len(labels) > 1 or (labels and not words):
            raise place.error(
                f"a region has the label(s) {shorten(labels)} and the text {shorten(text)}. Give "
                "each one label and a transcription."
            )
        box = _upright_box(region, place)
        found.append(([(word, box) for word in words], labels[0] if labels else None))
    page = _page(found, place, fields)
    page.page_size = _PER_CENT
    return page


def _geometry(value: dict[str, Any]) -> str:
    return repr([value.get(key) or 0 for key in _GEOMETRY])


def _upright_box(region: dict[str, Any], place: Place) -> list[float]:
    """Around a polygon, or a rectangle that is turned about its first corner. In per cent."""
    try:
        points = region.get("points") or _corners(region)
        xs, ys = ([min(100.0, max(0.0, float(point[axis]))) for point in points] for axis in (0, 1))
    except (TypeError, ValueError, LookupError, ArithmeticError) as error:
        raise place.error(f"the region {shorten(region, 120)} has no valid shape.") from error
    return [min(xs), min(ys), max(xs), max(ys)]


def _corners(region: dict[str, Any]) -> list[tuple[float, float]]:
    x, y, width, height = (float(region[key]) for key in _GEOMETRY[:4])
    angle = math.radians(region.get("rotation") or 0)
    aspect = (region.get("original_width") or 1) / (region.get("original_height") or 1)
    cos, sin = math.cos(angle), math.sin(angle)
    return [
        (x + right * cos - down * sin / aspect, y + right * sin * aspect + down * cos)
        for right in (0, width)
        for down in (0, height)
    ]


def _page(regions: list[_Region], place: Place, fields: Mapping[str, Any]) -> Sentence:
    tags = [
        "O" if label is None or label.lower() in _OUTSIDE else f"{'I' if at else 'B'}-{label}"
        for words, label in regions
        for at in range(len(words))
    ]
    words = [word for listed, _ in regions for word in listed]
    boxes = [box for _, box in words]
    return Sentence([word for word, _ in words], [tags], place, boxes=boxes, fields=fields)
