"""DocBins, ours or anyone's, and objects in memory, as records."""

from collections.abc import Iterable
from typing import Any

from nersmith.data.documents import Document
from nersmith.data.records import Place, Record, Span, shorten
from nersmith.errors import NersmithError, NoAnnotations
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas import read_values


def read_stored(data: bytes, file: str) -> list[Record]:
    from nersmith.data.docbin import (
        parse_docbin,  # which imports spaCy; no other file's reader needs it
    )

    return _records(parse_docbin(data, file), file)


def read_objects(data: Any, options: ReadOptions) -> list[Record]:
    """A DocBin, or any number of Docs, Examples, or what JSON Lines would hold."""
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

    from nersmith.data.docbin import to_document

    if isinstance(data, DocBin):
        data = data.get_docs(Vocab())
    if not isinstance(data, Iterable) or isinstance(data, dict):
        raise NersmithError(f"The data must be a path, a list or a DataFrame, not {shorten(data)}.")
    items: list[Any] = [getattr(item, "reference", item) for item in data]
    if all(isinstance(item, Doc) for item in items):
        return _records(map(to_document, items), "the data")
    if any(isinstance(item, str) for item in items):
        raise NoAnnotations('The data is plain texts. Give (text, {"entities": [...]}) for each.')
    located = [(item, Place("the data", number, "item")) for number, item in enumerate(items, 1)]
    return read_values(located, options)


def _records(documents: Iterable[Document], file: str) -> list[Record]:
    return [
        Record(
            document.text,
            Place(file, number, "document"),
            [Span(*entity) for entity in document.entities],
            partial_labels=document.partial_labels,
            inexpressible=document.inexpressible,
            boxes=document.boxes,
            group=document.group,
            lang=document.lang,
            weak=document.weak,
            tokenized=True,
        )
        for number, document in enumerate(documents, 1)
    ]
