"""DocBins, ours or anyone's, and objects in memory. Only these import spaCy."""

import re
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from nersmith.data.documents import Entity
from nersmith.data.notes import Notes
from nersmith.data.records import Fault, Place, Record, Span, listed, shorten
from nersmith.errors import NersmithError, NoAnnotations
from nersmith.formats.limits import LARGEST_FILE, too_large
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas.tag_columns import choose_between
from nersmith.formats.schemas.values import read_values

if TYPE_CHECKING:
    from spacy.tokens import Doc

_ENTS, _NESTED, _EXTRAS = "ents", "sc", "nersmith"
_NOT_ENTITIES = re.compile("coref|cluster|pred|sent|chunk|section|relation", re.IGNORECASE)
_TIGHTEST = 1032  # the most that zlib shrinks anything by
_CHUNK = 2**14

type _Spans = dict[Entity, None]  # distinct, and in order


def read_stored(data: bytes, file: str, options: ReadOptions, notes: Notes) -> list[Record]:
    damaged = Place(file).error(
        "this is not a DocBin, or it is damaged. Make it with `nersmith convert`."
    )
    try:
        _check_size(data, file)
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab

        return _records(DocBin().from_bytes(data).get_docs(Vocab()), file, options, notes)
    except (zlib.error, ValueError, LookupError, TypeError, AssertionError) as error:
        raise damaged from error


def _check_size(data: bytes, file: str) -> None:
    """spaCy unpacks a DocBin in one go, whatever that takes."""
    unpacker, size = zlib.decompressobj(), 0
    if len(data) * _TIGHTEST <= LARGEST_FILE:
        return
    for start in range(0, len(data), _CHUNK):
        size += len(unpacker.decompress(data[start : start + _CHUNK]))
        if size > LARGEST_FILE:
            raise too_large(file)


def read_in_memory(data: Any, options: ReadOptions, notes: Notes) -> list[Record]:
    """A DocBin, or any number of Docs, Examples, or what JSON Lines would hold."""
    if hasattr(data, "get_docs"):
        from spacy.vocab import Vocab

        data = data.get_docs(Vocab())
    if not isinstance(data, Iterable) or isinstance(data, dict):
        raise NersmithError(f"The data must be a path, a list or a DataFrame, not {shorten(data)}.")
    items: list[Any] = [getattr(item, "reference", item) for item in data]
    if items and all(hasattr(item, "spans") and hasattr(item, "ents") for item in items):
        return _records(items, "the data", options, notes)
    if any(isinstance(item, str) for item in items):
        raise NoAnnotations('The data is plain texts. Give (text, {"entities": [...]}) for each.')
    located = [(item, Place("the data", number, "item")) for number, item in enumerate(items, 1)]
    return read_values(located, "list", options, notes)


def _records(docs: Iterable[Doc], file: str, options: ReadOptions, notes: Notes) -> list[Record]:
    from nersmith.data.docbin import to_document

    read: list[tuple[Record, dict[str, _Spans], bool]] = []
    for number, doc in enumerate(docs, 1):
        document = to_document(doc)
        record = Record(
            document.text,
            Place(file, number, "document"),
            partial_labels=document.partial_labels,
            inexpressible=document.inexpressible,
            boxes=document.boxes,
            group=document.group,
            lang=document.lang,
            weak=document.weak,
            tokenized=True,
        )
        groups = {_ENTS: dict.fromkeys((*document.entities, *document.nested))}
        for name, group in doc.spans.data.items():
            if name != _EXTRAS:
                spans = (Entity(span.start_char, span.end_char, span.label_) for span in group)
                groups[name] = groups.get(name, {}) | dict.fromkeys(spans)
        record.nests = bool(document.nested or groups.get(_NESTED))
        if doc.cats:
            notes.left("doc.cats: document classes", file)
        has_ents = len(groups) == 1 or _EXTRAS in doc.spans or doc.has_annotation("ENT_IOB")
        read.append((record, groups, has_ents))
    chosen = _choose([groups for _, groups, _ in read], Place(file), options, notes)
    for record, groups, has_ents in read:
        for entity in {one: None for name in chosen for one in groups.get(name, ())}:
            fault = None if entity.label else Fault.UNLABELLED
            record.spans.append(Span(*entity[:2], entity.label or "(none)", fault=fault))
        # A Doc for spancat never had its entities set, which elsewhere means "unknown".
        if not has_ents and any(name in groups for name in chosen if name != _ENTS):
            record.partial_labels = []
    return [record for record, *_ in read]


def _choose(
    docs: list[dict[str, _Spans]], file: Place, options: ReadOptions, notes: Notes
) -> list[str]:
    """The span groups to read, among which `doc.ents` is called ents."""
    names = list(dict.fromkeys(name for groups in docs for name in groups))
    if missing := [name for name in options.tag_column if name not in names]:
        raise file.error(f"--tag-column names {missing[0]!r}, but the spans are {listed(names)}.")
    chosen = options.tag_column or [_ENTS, _NESTED]
    rivals = []
    for name in (name for name in names if name not in chosen):
        added = [
            entity
            for groups in docs
            for entity in groups.get(name, ())
            if not any(entity in groups.get(other, ()) for other in chosen)
        ]
        if not added or not options.needs_labels:
            continue
        if options.tag_column or _NOT_ENTITIES.search(name) or not any(one.label for one in added):
            notes.left(f"the span group {name!r}", file.file)
        else:
            rivals.append(name)
    filled = [name for name in chosen if any(groups.get(name) for groups in docs)]
    if rivals and len(filled + rivals) > 1:
        raise choose_between(filled + rivals, file, "span groups")
    if rivals:
        notes.add(f"the entities are read from the span group {rivals[0]!r}", file.file)
    return rivals or list(chosen)
