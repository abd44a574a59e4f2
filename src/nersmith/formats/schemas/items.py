"""One entity in a list of them: an object, a tuple, or a label with its texts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from nersmith.data.fields import plain_names
from nersmith.data.records import Fault, Place, Span, shorten
from nersmith.formats.fields import as_label, as_list, as_offset, expect, first, is_offset
from nersmith.formats.schemas import keys
from nersmith.formats.schemas.entries import UnknownShape
from nersmith.formats.schemas.surfaces import Mention

# The values by which a tool says that one span is wrong.
_REJECTIONS = {"answer": ("reject", "ignore"), "correct": (False,), "deleted": (True,)}
# Label Studio's spans whose offsets do not count the characters of one plain text.
_UNREAD_TYPES = ("hypertextlabels", "paragraphlabels", "timeserieslabels")
_NO_OFFSET = re.compile(r".*id|.*score|conf(idence)?|prob(ability)?|count|frequency|weight|rank")
_RANGE = re.compile(r"\s*([0-9]{1,15})\s*[-:;,~ ]\s*([0-9]{1,15})\s*")
_LABEL_AND_TEXT = re.compile(r"([\w-]+): (.+)")  # as in WikiANN's spans

type Item = Span | Mention


class Layout(NamedTuple):
    """What each of an object's keys is for. They are spelt as in the file."""

    start: list[str]
    end: list[str]
    length: list[str]
    label: list[str]
    quote: list[str]
    extent: list[str]
    rejections: list[tuple[str, tuple[Any, ...]]]
    unread: list[str]
    unknown: list[str]
    counts_words: bool


@lru_cache(maxsize=256)
def layout_of(names: tuple[Any, ...]) -> Layout:
    written = dict(zip(plain_names(names), names, strict=True))

    def present(known: Sequence[str]) -> list[str]:
        return [written[key] for key in known if key in written]

    counts_words = not present(keys.START) and bool(present(keys.FIRST_WORD))
    extents = (keys.FIRST_WORD, keys.LAST_WORD) if counts_words else (keys.START, keys.END)
    known = [*extents, keys.LENGTH, keys.LABEL, keys.QUOTE, keys.EXTENT]
    start, end, length, label, quote, extent = map(present, known)
    unknown = [
        name
        for key, name in written.items()
        if not (_NO_OFFSET.fullmatch(key) or any(key in listed for listed in known))
    ]
    rejections = [(written[key], values) for key, values in _REJECTIONS.items() if key in written]
    unread = present(_UNREAD_TYPES)
    return Layout(
        start, end, length, label, quote, extent, rejections, unread, unknown, counts_words
    )


def has_gaps(text: str, pieces: Sequence[tuple[int, int]]) -> bool:
    """Tools cut a span at a line break, so only words between its pieces make a real gap."""
    return any(text[end:start].strip() for (_, end), (start, _) in pairwise(pieces))


def as_pieces(value: Any) -> list[tuple[int, int]]:
    """From [5, 12], "5:12" or [[5, 12], ...]; none if the value is something else."""
    match value:
        case [start, end] if is_offset(start) and is_offset(end):
            return [(int(float(start)), int(float(end)))]
        case [[_, _], *_] if all(len(as_pieces(piece)) == 1 for piece in value):
            return sorted(as_pieces(piece)[0] for piece in value)
        case str() if found := _RANGE.fullmatch(value):
            return [(int(found[1]), int(found[2]))]
    return []


def read_items(value: Any, text: str, place: Place) -> list[Item]:
    """The entities under one key of a record."""
    if isinstance(value, dict):
        inner = [name for name in value if str(name).lower() in ("entities", "spans")]
        if len(inner) == 1 and isinstance(value[inner[0]], list | dict):
            return read_items(value[inner[0]], text, place)
        value = _transposed(value, place) if _is_columnar(value) else [value]
    found: list[Item] = []
    for item in expect(value, list | tuple, place, "a list of entities"):
        if isinstance(item, list | tuple):
            found.append(_read_sequence(item, text, place))
        elif isinstance(item, str) and (pair := _LABEL_AND_TEXT.fullmatch(item)):
            found.append(Mention(pair[1], pair[2], label_is_first=True))
        else:
            what = "an entity such as [start, end, label]"
            found += read_object(expect(item, dict, place, what), text, place)
    return found


def _is_columnar(value: dict[Any, Any]) -> bool:
    """Hugging Face turns a list of objects into an object of lists."""
    layout = layout_of(tuple(value))
    is_span = layout.label and (layout.start or layout.extent)
    return bool(is_span) and all(isinstance(column, list) for column in value.values())


def _transposed(columns: dict[Any, list[Any]], place: Place) -> list[dict[Any, Any]]:
    if len(set(map(len, columns.values()))) > 1:
        raise place.error(f"the lists {shorten(list(columns))} differ in length. Mend them.")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def read_object(item: Mapping[Any, Any], text: str, place: Place) -> Sequence[Item]:
    """An object with offsets is one span for each of its labels."""
    layout = layout_of(tuple(item))
    if layout.unread:
        raise place.error(
            f"spans of the type {layout.unread[0]} are not read, since their offsets do not count "
            "the characters of one plain text. Annotate with Label Studio's Text and Labels tags."
        )
    if not layout.start and (inner := _inner_offsets(item)):
        item = {**{name: value for name, value in item.items() if value is not inner}, **inner}
        layout = layout_of(tuple(item))
    label_key = next((key for key in layout.label if item[key] is not None), None)
    quote = _quote(item, layout, label_key)
    if label_key is None and not _has_offsets(item, layout):
        return list(_read_mapping(item, text, place))
    pieces = _pieces(item, layout, quote, text, place)
    if not pieces and quote is None:
        return list(_read_mapping(item, text, place))
    if label_key is None or (pieces and label_key == "entity" and _is_quote(item, pieces, text)):
        raise place.error(
            f"a span has no label, only the keys {shorten(list(item), 200)}. Name it label.",
            UnknownShape,
        )
    labels = _labels(item[label_key], place)
    rejected = layout.rejections and any(item[key] in no for key, no in layout.rejections)
    if not pieces:
        return [Mention(label, str(quote), True) for label in labels if not rejected]
    fault = None
    if rejected or not labels:
        fault = Fault.REJECTED if rejected else Fault.UNLABELLED
    elif len(pieces) > 1 and has_gaps(text, pieces):
        fault = Fault.DISCONTINUOUS
    start, end = pieces[0][0], pieces[-1][1]
    return [Span(start, end, label, quote, fault=fault) for label in labels or ["(none)"]]


def _has_offsets(item: Mapping[Any, Any], layout: Layout) -> bool:
    """A mapping of labels to texts may have a label such as "start"."""
    edges = (*layout.start, *layout.end)
    return bool(layout.start and layout.end) or first(item, edges, (int, float)) is not None


def _inner_offsets(item: Mapping[Any, Any]) -> dict[Any, Any] | None:
    """As in {"label": ..., "span": {"start": ..., "end": ...}}."""
    for value in item.values():
        if isinstance(value, dict) and isinstance(first(value, layout_of(tuple(value)).start), int):
            return value
    return None


def _quote(item: Mapping[Any, Any], layout: Layout, label_key: str | None) -> str | None:
    for key in layout.quote:
        value = item[key]
        if isinstance(value, list) and all(isinstance(part, str) for part in value):
            value = " ".join(value)
        # "span" is the text in some files, and in others its offsets.
        is_extent = key in layout.extent and not layout.start and as_pieces(value)
        if key != label_key and isinstance(value, str) and value and not is_extent:
            return value
    return None


def _is_quote(item: Mapping[Any, Any], pieces: list[tuple[int, int]], text: str) -> bool:
    """The key "entity" holds the label in some files, and in others the entity's text."""
    return item["entity"] == text[pieces[0][0] : pieces[-1][1]] and not item["entity"].isupper()


def _labels(value: Any, place: Place) -> list[str]:
    """Of a path in a taxonomy, the last step is the label."""
    if not isinstance(value, list):
        return [as_label(value, place)]
    return [as_label(one[-1] if isinstance(one, list) and one else one, place) for one in value]


def _pieces(
    item: Mapping[Any, Any], layout: Layout, quote: str | None, text: str, place: Place
) -> list[tuple[int, int]]:
    start, end = first(item, layout.start), first(item, layout.end)
    if start is None and end is None:
        for key in layout.extent:
            if pieces := as_pieces(item[key]):
                return pieces
        start = first(item, layout.extent, int) if layout.length else None
        if start is None:
            return _found_by_quote(item, [*layout.extent, *layout.unknown], quote, text, place)
    start = as_offset(start, place)
    if end is None and layout.length:
        end = start + as_offset(first(item, layout.length), place)
    elif not layout.end and quote is not None and not layout.counts_words:
        end = start + len(quote)
    return [(start, as_offset(end, place))]


def _found_by_quote(
    item: Mapping[Any, Any], names: list[str], quote: str | None, text: str, place: Place
) -> list[tuple[int, int]]:
    """Numbers under any other key are offsets if they select the quote, and else stop the read."""
    numbers = {name: found for name in names if (found := _numbers(item[name]))}
    for found in numbers.values():
        if quote is not None and len(found) <= 2 and text.startswith(quote, max(0, found[0])):
            return [(found[0], found[0] + len(quote))]
    if numbers:
        raise place.error(
            f"an entity has numbers under {' and '.join(map(repr, numbers))}, which may say where "
            "it is but do not select its text. Name its offsets start and end, or remove them.",
            UnknownShape,
        )
    return []


def _numbers(value: Any) -> list[int]:
    if pieces := as_pieces(value):
        return [edge for piece in pieces for edge in piece]
    if isinstance(value, dict):
        value = list(value.values())
    values = value if isinstance(value, list | tuple) else [value]
    return [int(float(number)) for number in values if is_offset(number)]


def _read_mapping(item: Mapping[Any, Any], text: str, place: Place) -> Iterator[Item]:
    """Labels with their texts or offsets, or texts with their labels."""
    if isinstance(item.get("text"), str):
        raise place.error(
            f"an entity has no label, only the keys {shorten(list(item), 200)}. Name it label.",
            UnknownShape,
        )
    for key, value in item.items():
        if isinstance(value, str):
            yield Mention(str(key), value, label_is_first=False)
            continue
        label = as_label(key, place)
        if isinstance(value, dict):  # CLUENER: each text with the places where it is meant
            for quote, places in value.items():
                if not (pieces := as_pieces(places)):
                    raise place.error(
                        f"{shorten(places)} is not [[start, end], ...].", UnknownShape
                    )
                yield from (Span(start, end, label, str(quote)) for start, end in pieces)
            continue
        for entry in as_list(value, place, f"the texts labelled {label}"):
            if isinstance(entry, list | tuple):
                yield _read_sequence([*entry, label], text, place)
            elif isinstance(entry, dict):
                has_label = layout_of(tuple(entry)).label
                yield from read_object(entry if has_label else entry | {"label": key}, text, place)
            else:
                yield Mention(label, expect(entry, str, place, "a text"), label_is_first=True)


def _read_sequence(item: Sequence[Any], text: str, place: Place) -> Item:
    if len(item) == 3 and type(item[0]) is type(item[1]) is int:  # the usual form, and quickly
        return Span(item[0], item[1], as_label(item[2], place))
    match item:
        case [str(label), int(start), int(end)]:
            return Span(start, end, as_label(label, place))
        case [[int(start), int(end)], label] | [label, [int(start), int(end)]]:
            return Span(start, end, as_label(label, place))
        case [int(start), int(end), label, float() | dict() | None, *_]:  # a score or a colour
            return Span(start, end, as_label(label, place))
        case (
            [int(start), int(end), str(label), str(quote)]
            | [str(quote), int(start), int(end), str(label)]
            | [str(quote), str(label), int(start), int(end)]
            | [str(quote), str(label), [int(start), int(end)]]
            | [str(quote), [int(start), int(end)], str(label)]
        ):
            selected = text[start:end].strip()
            if selected != quote and (
                selected == label.strip() or (label in text and quote not in text)
            ):
                label, quote = quote, label
            return Span(start, end, as_label(label, place), quote)
        case [start, end, label]:
            return Span(as_offset(start, place), as_offset(end, place), as_label(label, place))
        case [str(one), str(other)]:
            return Mention(one, other, label_is_first=False)
    raise place.error(f"the entity {shorten(item)} is not [start, end, label].", UnknownShape)
