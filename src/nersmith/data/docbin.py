"""Documents as spaCy Docs, and the DocBin files that hold them.

Entities are `doc.ents`, and tokens under a hint have missing annotation, so any spaCy tool
reads the file rightly. All else is in the Doc's `runtime.extras`.
"""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.attrs import ENT_IOB, ENT_TYPE, IDX, LENGTH, ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from nersmith.data.documents import Box, Document, Entity, PartialLabel
from nersmith.errors import NersmithError
from nersmith.files import replacing
from nersmith.runtime.extras import extras, set_extras
from nersmith.runtime.tokenizer import RuleTokenizer

FORMAT_VERSION = 1
_MISSING, _INSIDE, _OUTSIDE, _BEGIN = range(4)


def token_offsets(doc: Doc) -> tuple[np.ndarray, np.ndarray]:
    starts, lengths = doc.to_array([IDX, LENGTH]).astype(np.int64).T
    return starts, starts + lengths


def covering(offsets: tuple[np.ndarray, np.ndarray], start: int, end: int) -> slice:
    """The tokens that share a character with the range."""
    return slice(offsets[1].searchsorted(start, "right"), offsets[0].searchsorted(end))


def make_doc(nlp: Language, document: Document) -> Doc:
    """What a pipeline is given: the text and its boxes, and none of the annotation."""
    doc = nlp.make_doc(document.text)
    if document.boxes:
        set_extras(doc, boxes=document.boxes)
    return doc


def annotate(doc: Doc, document: Document) -> Doc:
    """Put a document's annotations on its freshly tokenized text."""
    tags: Any = np.full((len(doc), 2), (_OUTSIDE, 0), dtype=np.uint64)
    inexpressible = list(document.inexpressible)
    offsets = token_offsets(doc)
    for hint in document.partial_labels:
        tags[covering(offsets, hint.start, hint.end), 0] = _MISSING
    for entity in document.entities:
        tokens = covering(offsets, entity.start, entity.end)
        if (offsets[0][tokens.start], offsets[1][tokens.stop - 1]) == entity[:2]:
            tags[tokens] = _INSIDE, doc.vocab.strings.add(entity.label)
            tags[tokens.start, 0] = _BEGIN
        else:
            tags[tokens] = _MISSING, 0
            inexpressible.append(entity)
    doc.from_array([ENT_IOB, ENT_TYPE], tags)
    kept = {
        "hints": document.partial_labels,
        "inexpressible": inexpressible,
        "boxes": document.boxes,
        "group": document.group,
        "lang": document.lang,
        "weak": document.weak,
    }
    if attrs := {name: value for name, value in kept.items() if value}:
        set_extras(doc, format=FORMAT_VERSION, **attrs)
    return doc


def to_document(doc: Doc) -> Document:
    """The reverse of `annotate`, for any Doc: missing annotation becomes a hint."""
    attrs = extras(doc)
    if attrs.get("format", FORMAT_VERSION) > FORMAT_VERSION:
        raise NersmithError(
            f"The corpus has format {attrs['format']} and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade nersmith."
        )
    document = Document(
        doc.text,
        entities=[Entity(span.start_char, span.end_char, span.label_) for span in doc.ents],
        partial_labels=[
            PartialLabel(start, end, weight, tags and tuple(tags))
            for start, end, weight, tags in attrs.get("hints", ())
        ],
        inexpressible=[Entity(*entity) for entity in attrs.get("inexpressible", ())],
        boxes=[Box(*box) for box in attrs.get("boxes", ())],
        group=attrs.get("group"),
        lang=attrs.get("lang"),
        weak=attrs.get("weak", False),
    )
    missing = doc.to_array(ENT_IOB) == _MISSING
    if missing.any():
        starts, ends = offsets = token_offsets(doc)
        for hint in document.partial_labels:
            missing[covering(offsets, hint.start, hint.end)] = False
        runs = np.diff(missing, prepend=False, append=False).nonzero()[0].reshape(-1, 2)
        document.partial_labels += [
            PartialLabel(int(starts[first]), int(ends[last - 1])) for first, last in runs
        ]
    return document


class EntityBin(DocBin):
    """A DocBin of words and entities. spaCy's `add` reads nine strings of each token in Python."""

    def __init__(self, docs: Iterable[Doc]) -> None:
        self._packed: dict[str, bytes] = {}
        super().__init__(attrs=["ENT_IOB", "ENT_TYPE"], docs=docs)

    def add(self, doc: Doc) -> None:
        values: Any = doc.to_array(self.attrs)
        self.tokens.append(values)
        self.spaces.append(doc.to_array([SPACY]).astype(bool).reshape(-1, 1))
        self.flags.append({"has_unknown_spaces": False})
        self.cats.append({})
        # srsly searches its registry at each call, and many texts have equal extras.
        if (key := repr(extras(doc))) not in self._packed:
            self._packed[key] = doc.spans.to_bytes()
        self.span_groups.append(self._packed[key])
        named = values[:, [self.attrs.index(ORTH), self.attrs.index(ENT_TYPE)]]
        self.strings.update(map(doc.vocab.strings.__getitem__, set(named.ravel().tolist())))

    def stream_to(self, path: Path) -> None:
        """As `to_disk`, which would hold four more copies of all the tokens."""
        fields = {
            "version": self.version,
            "attrs": self.attrs,
            "lengths": np.array([len(tokens) for tokens in self.tokens], np.int32).tobytes(),
            "strings": sorted(self.strings),
            "cats": self.cats,
            "flags": self.flags,
            "span_groups": self.span_groups,
        }
        large = {"tokens": self.tokens, "spaces": self.spaces}
        compressor = zlib.compressobj(level=1)
        with path.open("wb") as file:
            # In msgpack, a small map begins with 0x80 plus its size, and long bytes with 0xC6.
            head = bytes([0x80 + len(fields) + len(large)]) + srsly.msgpack_dumps(fields)[1:]
            file.write(compressor.compress(head))
            for name, arrays in large.items():
                size = sum(array.nbytes for array in arrays).to_bytes(4, "big")
                file.write(compressor.compress(srsly.msgpack_dumps(name) + b"\xc6" + size))
                file.writelines(compressor.compress(array.tobytes()) for array in arrays)
            file.write(compressor.flush())


def write_docbin(documents: Iterable[Document], path: Path) -> None:
    tokenizer = RuleTokenizer(Vocab())
    docs = (annotate(tokenizer(document.text), document) for document in documents)
    docbin = EntityBin(docs)
    with replacing(path) as draft:
        docbin.stream_to(draft)


def count_tokens(path: Path) -> int:
    with _reading(str(path)):
        return sum(len(tokens) for tokens in DocBin().from_disk(path).tokens)


def parse_docbin(data: bytes, name: str) -> list[Document]:
    with _reading(name):
        return [to_document(doc) for doc in DocBin().from_bytes(data).get_docs(Vocab())]


def read_docbin(path: Path) -> list[Document]:
    with _reading(str(path)):
        return parse_docbin(path.read_bytes(), str(path))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NersmithError(
            f"{name}: cannot be read ({error.strerror}). Check the path."
        ) from error
    except (ValueError, LookupError, TypeError, AssertionError) as error:
        raise NersmithError(
            f"{name}: this is not a DocBin, or it is damaged. Make it with `nersmith convert`."
        ) from error
