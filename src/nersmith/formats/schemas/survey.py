"""Which keys of a file's records hold entity annotation.

Whatever looks like it is found here, under any name, so that none is passed over: it is then read,
or it stops the command.
"""

import re
from enum import Enum, auto
from typing import Any

from nersmith.data.fields import plain_name
from nersmith.data.notes import Notes
from nersmith.errors import NersmithError
from nersmith.formats.containers.python_literals import parse_cell
from nersmith.formats.fields import first
from nersmith.formats.schemas import keys
from nersmith.formats.schemas.entries import LISTED, Entry, UnknownShape, name_in
from nersmith.formats.schemas.items import as_pieces, layout_of
from nersmith.formats.schemas.tags import OUTSIDE, are_grammar, is_tag, split_tags

_TEXTS = frozenset((*keys.TEXT, *keys.WORDS))
_ANNOTATIONS = frozenset((*keys.SPANS, *keys.TAGS))
_LIKE_TAGS = re.compile("ner|tag|label|entit|bio|iob")
_SEGMENTS = frozenset((*keys.WORDS, *keys.BOXES, "paragraphs", "lines", "offsetmapping"))
_CLASSES = ("label", "labels", "tags", "tag", "category", "class")
_DEEPEST = 5  # levels below a record's key, at which spans are looked for


class Holds(Enum):
    SPANS = auto()
    TAGS = auto()


def survey(entries: list[Entry], chosen: list[str], notes: Notes) -> dict[str, Holds]:
    """Lists that are held as strings are parsed on the way. `chosen` are the user's keys."""
    found: dict[str, Holds] = {}
    left: dict[str, str] = {}
    segments = set()  # keys of words, sentences or boxes without labels
    for entry in entries:
        for key, value in entry.fields.items():
            if type(value) is str:
                if key in _TEXTS or not value:
                    continue
                if LISTED.match(value):
                    value = entry.fields[key] = _parsed(entry, key, key in found or key in chosen)
            elif not isinstance(value, list | tuple | dict):
                continue
            if not value or key in found or key in left or key in segments:
                continue
            other = None if key in chosen else keys.other_annotation(key)
            holds = other or _holds(entry, key, value, is_chosen=key in chosen, may_stop=not chosen)
            if isinstance(holds, Holds):
                found[key] = holds
            elif holds:
                left[key] = holds
            elif key in _SEGMENTS:
                segments.add(key)
    head = entries[0]
    for key in _CLASSES:
        if key not in found and head.fields.get(key) not in (None, "", [], {}):
            left.setdefault(key, "document classes")
    for key, what in left.items():
        notes.left(f"{name_in(entries, key)!r}: {what}", head.place.file)
    return found


def _parsed(entry: Entry, key: str, is_annotation: bool) -> Any:
    value = entry.fields[key]
    try:
        return parse_cell(value, entry.place)
    except NersmithError:
        if is_annotation or key in _ANNOTATIONS or re.search(r"""["'](start|label)["']""", value):
            raise
        return value


def _holds(
    entry: Entry, key: str, value: Any, *, is_chosen: bool, may_stop: bool
) -> Holds | str | None:
    """What one value shows: a kind of entity annotation, the name of another kind, or nothing."""
    if isinstance(value, str):
        tags = split_tags(value) if is_chosen or _LIKE_TAGS.search(key) else []
        return _holds_tags(entry, key, tags, is_chosen=is_chosen) if len(tags) > 1 else None
    item = value if isinstance(value, dict) else value[0]
    if not isinstance(item, list | tuple | dict):
        holds = None if key in _TEXTS else _holds_tags(entry, key, value, is_chosen=is_chosen)
        is_listed = key in keys.SPANS and key not in _CLASSES and isinstance(item, str)
        return holds or (Holds.SPANS if is_listed else None)
    if isinstance(item, dict) and not {"choices", "rating", "number"}.isdisjoint(item):
        return "attributes"
    if is_chosen or key in keys.SPANS or key in keys.REPLIES:
        return Holds.SPANS
    if key in _SEGMENTS:  # which have offsets too, and a token's "tag" is its part of speech
        items = value if isinstance(value, list) else ()
        names = {plain_name(name) for one in items if isinstance(one, dict) for name in one}
        return Holds.SPANS if names & {"label", "entitylabel", "ner", "entity"} else None
    text = first(entry.fields, keys.TEXT, str) or ""
    if _is_span(item, text):
        return Holds.SPANS
    if may_stop and _has_spans(value, text, mentions=not key.startswith("meta")):
        raise entry.place.error(
            f"{entry.name(key)!r} looks like entity annotation, in a shape that is not clear. "
            "Name the key that holds the entities with --tag-column.",
            UnknownShape,
        )
    return None


def _holds_tags(entry: Entry, key: str, values: Any, *, is_chosen: bool) -> Holds | str | None:
    tags = {str(value) for value in values}
    if are_grammar(tags) and not is_chosen:
        return "part-of-speech or chunk tags"
    is_named = is_chosen or key in _ANNOTATIONS
    words = entry.words()
    if words is not None and (is_chosen or (key in keys.TAGS and key not in _CLASSES)):
        return Holds.TAGS
    if all(map(is_tag, tags)):  # under another name, "O" or a letter could be anything
        return Holds.TAGS if is_named or any(len(tag) > 2 for tag in tags) else None
    text = first(entry.fields, (*keys.WORDS, *keys.TEXT), str) or ""
    if len(values) != len(text.split() if words is None else words):
        is_likely = is_named and (not tags.isdisjoint(OUTSIDE) or (words and len(values) > 1))
        return (
            Holds.TAGS
            if is_likely and (words is None or "O" in tags or _are_numbers(tags))
            else None
        )
    if not tags.isdisjoint(OUTSIDE) or (is_named and words is not None):
        return Holds.TAGS if is_named or list(values) != words else None
    return Holds.TAGS if _are_numbers(tags) and len(values) > 1 and _LIKE_TAGS.search(key) else None


def _are_numbers(tags: set[str]) -> bool:
    return all(tag.lstrip("-").isdecimal() for tag in tags)


def _is_span(item: Any, text: str) -> bool:
    """Offsets with a label, or with something that may be one; or a label with a quote."""
    if not isinstance(item, dict):
        match item:
            case [int(), int(), str()] | [int(), int(), str(), str() | float()]:
                return True
        return False
    layout = layout_of(tuple(item))
    if layout.unread or (layout.start and layout.label and (layout.end or layout.length)):
        return True
    if layout.start and layout.end and isinstance(item[layout.start[0]], int):
        return any(isinstance(item[name], str) for name in layout.unknown)
    quote = first(item, (name for name in layout.quote if name not in layout.label[:1]), str)
    has_extent = any(as_pieces(item[name]) for name in layout.extent)
    return bool(layout.label and (has_extent or (quote and quote in text)))


def _has_spans(value: Any, text: str, *, mentions: bool, depth: int = _DEEPEST) -> bool:
    """With `mentions`, a label over a list of words from the text counts too."""
    if not isinstance(value, list | tuple | dict) or not value or not depth:
        return False
    if _is_span(value, text):
        return True
    if not isinstance(value, dict):
        return any(_has_spans(item, text, mentions=mentions, depth=depth - 1) for item in value[:3])
    for name, inner in value.items():
        if keys.other_annotation(plain_name(name)):
            continue
        is_listed = mentions and isinstance(inner, list) and inner
        if is_listed and all(isinstance(one, str) and one and one in text for one in inner):
            return True
        if _has_spans(inner, text, mentions=mentions, depth=depth - 1):
            return True
    return False
