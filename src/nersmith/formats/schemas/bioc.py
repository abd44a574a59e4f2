"""BioC, as XML or JSON: documents of passages, whose offsets count from the document's start."""

from bisect import bisect_right, insort
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from nersmith.data.notes import Notes
from nersmith.data.records import Fault, Place, Record, Span, shorten
from nersmith.formats.fields import as_label, as_mappings, as_offset, expect, first
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas.entries import Entry, as_entry
from nersmith.formats.schemas.items import has_gaps

_LISTS = ("passage", "sentence", "annotation", "location", "relation")
_LABELS = ("type", "Type", "label", "entity_type", "category", "class")


def is_bioc(fields: dict[str, Any]) -> bool:
    match fields.get("passages"):
        case [{"offset": _}, *_]:
            return True
        case []:
            return "infons" in fields
    return False


def read_bioc_xml(root: Element, file: str, options: ReadOptions, notes: Notes) -> list[Record]:
    documents = enumerate(root.iter("document"), 1)
    entries = [as_entry(_as_json(one), Place(file, at, "document")) for at, one in documents]
    return read_bioc(entries, options, notes)


def _as_json(element: Element, depth: int = 5) -> dict[str, Any]:
    value: dict[str, Any] = {**element.attrib, "infons": {}}
    for child in element if depth else ():
        if child.tag in _LISTS:
            value[f"{child.tag}s"] = listed = first(value, [f"{child.tag}s"], list) or []
            listed.append(_as_json(child, depth - 1))
        elif child.tag == "infon":
            value["infons"][child.get("key")] = child.text
        elif child.tag in ("id", "offset", "text"):
            value[child.tag] = child.text or ""
    return value


def read_bioc(entries: list[Entry], options: ReadOptions, notes: Notes) -> list[Record]:
    return [_record(entry, notes) for entry in entries]


def _record(entry: Entry, notes: Notes) -> Record:
    """Passages are joined with a line break, and sentences with a space."""
    place = entry.place
    parts = list(_parts(entry.fields, place))
    texts = _Texts()
    for part, separator in parts:
        if part.get("text"):
            text = expect(part["text"], str, place, "a text")
            texts.add(as_offset(part.get("offset"), place), text, separator)
    record = Record("".join(texts.pieces), place, fields={"id": entry.fields.get("id")})
    for part, _ in parts:
        if part.get("relations"):
            notes.left("relations", place.file)
        for annotation in as_mappings(part.get("annotations"), place, "annotations"):
            if locations := as_mappings(annotation.get("locations"), place, "locations"):
                record.spans.append(_span(annotation, locations, texts, record))
            else:
                notes.left("annotations without a location: document classes", place.file)
    if record.spans and not record.text:
        raise place.error("the document has annotations but no text. Export it with its passages.")
    return record


def _parts(document: dict[str, Any], place: Place) -> Iterator[tuple[dict[str, Any], str]]:
    """The document, its passages and their sentences, each with what stands before its text."""
    # The bioc library gives a document a text of its own, in place of passages.
    yield document | ({"text": None} if document.get("passages") else {"offset": 0}), ""
    for passage in as_mappings(document.get("passages"), place, "passages"):
        yield passage, "\n"
        for at, sentence in enumerate(as_mappings(passage.get("sentences"), place, "sentences")):
            yield sentence | ({"text": None} if passage.get("text") else {}), " " if at else "\n"


class _Texts:
    """A document's passages, and where the file's offsets fall once they are joined."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._passages: list[tuple[int, int, str]] = []  # the file's offset, ours, and the text
        self._length = 0

    def add(self, offset: int, text: str, separator: str) -> None:
        separator *= bool(self.pieces)
        insort(self._passages, (offset, self._length + len(separator), text))
        self.pieces += [separator, text]
        self._length += len(separator) + len(text)

    def extent(self, offset: int, length: int, *, in_bytes: bool) -> tuple[int, int]:
        index = bisect_right(self._passages, offset, key=lambda passage: passage[0]) - 1
        if index < 0:
            return -1, length
        given, ours, text = self._passages[index]
        edges = (offset - given, offset - given + length)
        if in_bytes:
            data = text.encode(errors="replace")
            edges = (
                len(data[: edges[0]].decode(errors="ignore")),
                len(data[: edges[1]].decode(errors="ignore")),
            )
        return ours + edges[0], ours + edges[1]


def _span(
    annotation: dict[str, Any], locations: list[dict[str, Any]], texts: _Texts, record: Record
) -> Span:
    place, quote = record.place, first(annotation, ["text"], str) or None
    given = [
        (as_offset(one.get("offset"), place), as_offset(one.get("length"), place))
        for one in locations
    ]
    pieces = sorted(texts.extent(*one, in_bytes=False) for one in given)
    # BioC leaves open whether offsets count characters or bytes, and corpora do both.
    if quote and record.text[pieces[0][0] : pieces[-1][1]] != quote:
        in_bytes = sorted(texts.extent(*one, in_bytes=True) for one in given)
        pieces = in_bytes if record.text[in_bytes[0][0] : in_bytes[-1][1]] == quote else pieces
    infons = expect(annotation.get("infons") or {}, dict, place, "infons")
    label = first(infons, _LABELS)
    if label is None and infons:
        raise place.error(
            f"an annotation has no infon 'type', only {shorten(list(infons), 200)}. Give that key "
            "to the one that is the label."
        )
    fault = Fault.DISCONTINUOUS if has_gaps(record.text, pieces) else None
    if label is None:
        label, fault = "(none)", Fault.UNLABELLED
    return Span(pieces[0][0], pieces[-1][1], as_label(label, place), quote, fault=fault)
