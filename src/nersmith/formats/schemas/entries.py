"""One JSON object or table row, with its keys in plain spelling."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from nersmith.data.fields import plain_keys, plain_names
from nersmith.data.records import Place, shorten
from nersmith.errors import NersmithError, NoAnnotations
from nersmith.formats.containers.python_literals import parse_cell
from nersmith.formats.fields import first
from nersmith.formats.schemas import keys
from nersmith.formats.schemas.tags import is_tag

LISTED = re.compile(r"""\s*(```|\[\s*([\[{('"\d\]-]|array\(|np\.)|\{\s*['"}])""")  # in a string
_LISTED_WORDS = re.compile(r"""\s*\[(\s*(['"]|np\.str_).*)?\]\s*""", re.DOTALL)
_WORD_LISTS = (*keys.WORDS, "text", "sentence")


class UnknownShape(NersmithError):
    """A record has annotations in a shape that no reader knows, but --select might."""


class Entry(NamedTuple):
    fields: dict[str, Any]  # by plain names
    place: Place
    written: Mapping[Any, Any]  # the same, as the file has it

    def name(self, key: str) -> str:
        """A plain name as the file spells it."""
        names = dict(zip(plain_names(tuple(self.written)), self.written, strict=True))
        return str(names.get(key, key))

    def words(self) -> list[Any] | None:
        """The record's list of words, if it has one."""
        for key in _WORD_LISTS:
            value = self.fields.get(key)
            if type(value) is str and _LISTED_WORDS.fullmatch(value):
                value = self.fields[key] = parse_cell(value, self.place)
            if isinstance(value, list | tuple) and not (
                value and isinstance(value[0], list | dict)
            ):
                return list(value)
        return None


def name_in(entries: list[Entry], key: str) -> str:
    """As the first record that has the key spells it."""
    return next((entry.name(key) for entry in entries if key in entry.fields), key)


def first_item(entries: list[Entry], key: str) -> Any:
    """Of the first list under the key that is not empty."""
    lists = (entry.fields.get(key) for entry in entries)
    return next((value[0] for value in lists if isinstance(value, list) and value), None)


def as_entry(value: Any, place: Place) -> Entry:
    """Lists become objects: (text, entities), (words, tags), and a list of tagged words."""
    match value:
        case dict():
            written = value
        case [str(text), dict(rest)]:
            written = {**rest, "text": text}
        case [str(text), list() | tuple() | None as entities]:
            written = {"text": text, "entities": entities}
        case [[str(), *_] as words, dict(rest)]:
            written = {"tokens": words, **rest}
        case [[str(), *_] as words, list(tags)] if not _are_pairs(words, tags):
            written = {"tokens": words, "ner_tags": tags}
        case [[str(), str(), *_] | dict(), *_]:
            written = {"tokens": value}
        case str():
            raise place.error("a record is a plain text. Give each its entities.", NoAnnotations)
        case _:
            raise place.error(
                f'expected {{"text": ..., "entities": [...]}} or [text, {{"entities": [...]}}], '
                f"but found {shorten(value)}. Mend the record.",
                UnknownShape,
            )
    fields = plain_keys(written)
    words = first(fields, keys.WORDS, (list, tuple))
    if words and not isinstance(words[0], str):
        _unzip_words(fields, words)
    return Entry(fields, place, written)


def _are_pairs(one: Any, other: Any) -> bool:
    """Two (word, tag) pairs look like two words and their tags, until one sees where tags are."""
    return len(one) == len(other) > 1 and all(is_tag(str(item[-1])) for item in (one, other))


def _unzip_words(fields: dict[str, Any], words: Any) -> None:
    """Where each word carries its tag, give the words and the tags lists of their own."""
    key = next(key for key in keys.WORDS if fields.get(key) is words)
    if isinstance(words[0], dict):
        names = plain_names(tuple(words[0]))
        word = next((name for name in ("text", "word", "token", "form") if name in names), None)
        if word and set(names).isdisjoint(keys.START) and all(isinstance(w, dict) for w in words):
            rows = [plain_keys(row) for row in words]
            columns = {name: [row.get(name) for row in rows] for name in names}
            fields[key] = columns.pop(word)
            fields.update({name: listed for name, listed in columns.items() if name not in fields})
    elif key in ("tokens", "words") and fields.keys().isdisjoint(keys.TAGS):
        width = len(words[0]) if isinstance(words[0], list | tuple) else 0
        is_even = width > 1 and all(isinstance(w, list | tuple) and len(w) == width for w in words)
        if is_even and any(is_tag(str(word[-1])) for word in words):
            fields[key], *others, fields["nertags"] = map(list, zip(*words, strict=True))
            fields.update({f"column{number}": tags for number, tags in enumerate(others, 2)})
