"""Entities marked in the text itself: <ENAMEX TYPE="PER">Ada</ENAMEX>, or <PER>Ada</PER>.

Such files are often SGML or plain text, and no XML parser takes them, so tags are found by pattern.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record, Span, listed
from nersmith.errors import NoAnnotations
from nersmith.formats.containers.files import split_lines

_MARKUP = re.compile(
    r"<(/?)([^\W\d][\w.:-]*+)((?:\s[^<>]*+)?)/?>"
    r"|<\?[^<>]*+>|<!\[CDATA\[|\]\]>|<![^<>]*+>|\n"
)
_TYPE = re.compile(
    r"""\b(?:type|label|category|categ|sem)\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s"'/]+))""",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
# Elements whose attribute names the label; any other's own name is the label.
_TYPED = {
    "enamex", "timex", "timex3", "numex", "phi", "ne", "entity", "em", "rs", "name", "cons",
    "category",
}  # fmt: skip
_DOCUMENTS = {"doc", "document", "record", "s", "sentence", "sent"}
_IDS = {"docno", "docid", "doctype"}
_FORMATTING = {
    "a", "b", "i", "u", "p", "br", "em", "div", "span", "sub", "sup", "strong", "font", "li",
    "code", "text", "title", "body", "html", "w",
}  # fmt: skip
_PAIR = re.compile(r"<([^\W\d][\w.:-]{0,60}+)(\s[^<>]{0,300}+)?>[^<>]{0,2000}+</\1>")


def has_tags(text: str) -> bool:
    return any(_label(pair[1], pair[2] or "") for pair in _PAIR.finditer(text))


def _label(name: str, attributes: str) -> str | None:
    """What the element would be as an entity."""
    if name.lower() in _TYPED and (given := _TYPE.search(attributes)):
        return given[given.lastindex or 0].strip() or None
    return None if name.lower() in _FORMATTING | _DOCUMENTS | _IDS else name


def read_inline(text: str, file: str, notes: Notes) -> list[Record]:
    """An element such as DOC is a record. Without any, each line is."""
    text = "\n".join(split_lines(text))
    closed = {tag[2] for tag in _MARKUP.finditer(text) if tag[1]}
    entities = _entity_elements(text, closed, Place(file))
    if others := sorted(closed - entities):
        notes.left(f"the markup {listed(others)}, which is not entities", file)
    by_line = not any(name.lower() in _DOCUMENTS for name in closed)
    return list(_records(text, file, entities, closed, by_line=by_line))


def _entity_elements(text: str, closed: set[str], place: Place) -> set[str]:
    """Those with a type; or else those amid running text, where no field of data stands."""
    typed, amid_text = set(), set()
    for tag in _MARKUP.finditer(text):
        name = tag[2]
        if name not in closed or not (label := _label(name, tag[3])):
            continue
        if label != name:
            typed.add(name)
        if tag[1]:
            near = text[tag.end() : tag.end() + 3].lstrip(" ")[:1]
        else:
            near = text[max(0, tag.start() - 3) : tag.start()].rstrip(" ")[-1:]
        if near.strip() and near not in "<>":
            amid_text.add(name)
    if typed and (others := sorted(amid_text - typed)):
        raise place.error(
            f"besides {listed(sorted(typed))}, the elements {listed(others)} mark parts of the "
            "text. If they are entities, write them with a TYPE too; otherwise remove them."
        )
    if not (typed or amid_text):
        raise place.error(
            f"it has the elements {listed(sorted(closed)) or '(none)'}, but none marks words "
            "within a text. The XML that is read is BioC, i2b2's, and inline tags such as ENAMEX.",
            NoAnnotations,
        )
    # An entity may fill its line, so in plain text every such element is one.
    is_plain = not text.lstrip().startswith("<?xml") and all(_label(name, "") for name in closed)
    return typed or (closed if is_plain and not _has_root(text) else amid_text)


def _has_root(text: str) -> bool:
    lines = text.strip().split("\n")
    root = _MARKUP.fullmatch(lines[0].strip())
    return bool(root and lines[-1].strip() == f"</{root[2]}>")


@dataclass
class _Draft:
    line: int
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    spans: list[Span] = field(default_factory=list)

    def add(self, piece: str) -> None:
        piece = _REFERENCE.sub(lambda reference: html.unescape(reference[0]), piece)
        piece = piece if self.length else piece.lstrip()
        self.pieces.append(piece)
        self.length += len(piece)

    def finish(self, file: str) -> Iterator[Record]:
        text = "".join(self.pieces)
        if text.strip():
            end = max([len(text.rstrip()), *(span.end for span in self.spans)])
            yield Record(text[:end], Place(file, self.line), self.spans)


def _records(
    text: str, file: str, entities: set[str], closed: set[str], *, by_line: bool
) -> Iterator[Record]:
    draft, line, position = _Draft(1), 1, 0
    opened: list[tuple[str, Span]] = []
    for tag in _MARKUP.finditer(text):
        is_closing, name = tag[1], tag[2] or ""
        if not (is_closing and name.lower() in _IDS):
            draft.add(text[position : tag.start()])
        position = tag.end()
        if name in entities and is_closing:
            if not opened or opened[-1][0] != name:
                raise Place(file, line).error(f"</{name}> closes no <{name}>. Mend the tags.")
            opened.pop()[1].end = draft.length
        elif name in entities and not tag[0].endswith("/>"):
            draft.spans.append(Span(draft.length, 0, _label(name, tag[3]) or name, line=line))
            opened.append((name, draft.spans[-1]))
        elif tag[0] == "\n" and (opened or not by_line):
            draft.add("\n")
        elif tag[0] == "\n" or (name.lower() in _DOCUMENTS and name in closed):
            if opened:
                break
            yield from draft.finish(file)
            draft = _Draft(line + (tag[0] == "\n"))
        elif name and name not in closed and not tag[0].endswith("/>"):
            draft.add(tag[0])  # such as <unknown>, which is part of the text
        line += tag[0].count("\n")
    if opened:
        name, span = opened[-1]
        raise Place(file, span.line).error(f"<{name}> is never closed. Add </{name}>.")
    draft.add(text[position:])
    yield from draft.finish(file)
