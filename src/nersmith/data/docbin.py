"""Documents as spaCy Docs, and the DocBin files that hold them.

Entities are `doc.ents`, or with those inside them `doc.spans["sc"]`. Tokens under a partial label
have missing annotation, so any spaCy tool reads the file rightly. All else is in the Doc's
`runtime.extras`.
"""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.attrs import ENT_IOB, ENT_TYPE, ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from nersmith.data.documents import Box, Document, Entity, PartialLabel, SoftLabels
from nersmith.errors import NersmithError
from nersmith.files import replacing
from nersmith.runtime.docs import ALL_SPANS, split_tokens, token_offsets
from nersmith.runtime.extras import extras, set_extras
from nersmith.runtime.predictions import by_depth
from nersmith.runtime.tags import tag_count
from nersmith.runtime.tokenizer import RuleTokenizer

FORMAT_VERSION = 1
_MISSING, _INSIDE, _OUTSIDE, _BEGIN = range(4)
_WEAK_WEIGHT = (
    0.7  # in the file, a text labelled from terms has a first partial label over all of it
)


def annotated_doc(nlp: Language, document: Document) -> Doc:
    return annotate(nlp.make_doc(document.text), document)


def annotate(doc: Doc, document: Document, *, nested: bool = False) -> Doc:
    """Put a document's annotations on its freshly tokenized text, and cut tokens at their edges."""
    spans = [*document.entities, *document.nested]
    starts, ends = offsets = split_tokens(doc, np.array([span[:2] for span in spans], int).ravel())
    tags: Any = np.full((len(doc), 2), (_OUTSIDE, 0), dtype=np.uint64)
    partial_labels = document.partial_labels
    if document.weak:
        partial_labels = [PartialLabel(0, len(document.text), _WEAK_WEIGHT), *partial_labels]
    for partial in partial_labels:
        tags[_covering(offsets, partial.start, partial.end), 0] = _MISSING
    for entity in document.entities:
        tokens = _covering(offsets, entity.start, entity.end)
        tags[tokens] = _INSIDE, doc.vocab.strings.add(entity.label)
        tags[tokens.start, 0] = _BEGIN
    doc.from_array([ENT_IOB, ENT_TYPE], tags)
    if nested or document.nested:
        doc.spans[ALL_SPANS] = [
            Span(doc, int(ends.searchsorted(start, "right")), int(starts.searchsorted(end)), label)
            for start, end, label in sorted(spans, key=lambda span: (span.start, -span.end))
        ]
    soft = document.soft_labels
    kept = {
        "hints": partial_labels,
        "inexpressible": document.inexpressible,
        "boxes": document.boxes,
        "group": document.group,
        "lang": document.lang,
        "weak": document.weak,
        "soft_labels": soft and (soft.labels, soft.offsets.tobytes(), soft.probabilities.tobytes()),
    }
    if attrs := {name: value for name, value in kept.items() if value}:
        set_extras(doc, format=FORMAT_VERSION, **attrs)
    return doc


def _covering(offsets: tuple[np.ndarray, np.ndarray], start: int, end: int) -> slice:
    """The tokens that share a character with the range."""
    return slice(offsets[1].searchsorted(start, "right"), offsets[0].searchsorted(end))


def to_document(doc: Doc) -> Document:
    """The reverse of `annotate`, for any Doc: missing annotation becomes a partial label."""
    attrs = extras(doc)
    if attrs.get("format", FORMAT_VERSION) > FORMAT_VERSION:
        raise NersmithError(
            f"The corpus has format {attrs['format']} and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade nersmith."
        )
    stored = [
        PartialLabel(start, end, weight, tags and tuple(tags))
        for start, end, weight, tags in attrs.get("hints", ())
    ]
    document = Document(
        doc.text,
        entities=_entities(doc.ents),
        partial_labels=stored[attrs.get("weak", False) :],
        inexpressible=[Entity(*entity) for entity in attrs.get("inexpressible", ())],
        boxes=[Box(*box) for box in attrs.get("boxes", ())],
        group=attrs.get("group"),
        lang=attrs.get("lang"),
        weak=attrs.get("weak", False),
    )
    if soft := attrs.get("soft_labels"):
        labels, offsets, probabilities = soft
        document.soft_labels = SoftLabels(
            labels,
            np.frombuffer(offsets, np.int32).reshape(-1, 2),
            np.frombuffer(probabilities, np.float16).reshape(-1, tag_count(len(labels))),
        )
    if ALL_SPANS in doc.spans:
        spans = {*document.entities, *_entities(doc.spans[ALL_SPANS])}
        outer, inner = by_depth(sorted(spans, key=lambda span: (span.start, -span.end, span.label)))
        document.entities, document.nested = outer, sorted(inner)
        if not doc.has_annotation("ENT_IOB"):  # as for spaCy's span categoriser
            return document
    missing = doc.to_array(ENT_IOB) == _MISSING
    if missing.any():
        starts, ends = edges = token_offsets(doc)
        for partial in stored:
            missing[_covering(edges, partial.start, partial.end)] = False
        runs = np.diff(missing, prepend=False, append=False).nonzero()[0].reshape(-1, 2)
        document.partial_labels += [
            PartialLabel(int(starts[first]), int(ends[last - 1])) for first, last in runs
        ]
    return document


def _entities(spans: Iterable[Span]) -> list[Entity]:
    return [Entity(span.start_char, span.end_char, span.label_) for span in spans]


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
        if ALL_SPANS in doc.spans or "soft_labels" in extras(doc):
            self.span_groups.append(doc.spans.to_bytes())
            self.strings.update(span.label_ for span in doc.spans.get(ALL_SPANS, ()))
        else:  # srsly searches its registry at each call, and many texts have equal extras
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


def write_docbin(documents: Iterable[Document], path: Path, *, nested: bool = False) -> None:
    """With the fine tokens, which are quick to make and the same for every language."""
    nested = nested or (isinstance(documents, list) and any(item.nested for item in documents))
    tokenizer = RuleTokenizer(Vocab())
    docbin = EntityBin(annotate(tokenizer(item.text), item, nested=nested) for item in documents)
    with replacing(path) as draft:
        docbin.stream_to(draft)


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
