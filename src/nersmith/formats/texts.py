"""Texts without annotations, read as a stream so that an input may be of any size."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from nersmith.data.fields import cell_text, plain_name
from nersmith.data.notes import Notes
from nersmith.data.records import Place, shorten
from nersmith.errors import NersmithError, NoAnnotations
from nersmith.formats.text_files import from_annotations, from_path
from nersmith.formats.text_rows import LOOK_AHEAD, Text, TextOptions, from_pandas, from_values

__all__ = ["Text", "TextOptions", "read_texts"]


def read_texts(
    data: Path | Any, options: TextOptions, *, with_boxes: bool = False, notes: Notes | None = None
) -> Iterator[Text]:
    """From a path, a DataFrame, a Series or strings.

    A row, sheet or file that cannot be read comes as a text with its problem. `notes` is complete
    once the texts are used up.
    """
    notes = notes or Notes()
    if with_boxes:
        texts = _from_pages(data, options, notes)
    elif isinstance(data, Path):
        texts = from_path(data, options, notes)
    elif hasattr(data, "iloc"):
        texts = from_pandas(data, options)
    else:
        items = ((item, Place("the texts", at, "item")) for at, item in enumerate(data, 1))
        texts = from_values(items, options)
    texts = _with_columns(_numbered(texts), options)
    return _filtered(texts, options, notes) if options.where else texts


def _numbered(texts: Iterable[Text]) -> Iterator[Text]:
    for number, text in enumerate(texts, 1):
        text.number = number
        yield text


def _from_pages(data: Path | Any, options: TextOptions, notes: Notes) -> Iterator[Text]:
    remedy = "This model needs words with boxes: see docs/layout.md for the files that have them."
    try:
        texts = list(from_annotations(data, options, notes))
    except NoAnnotations as error:
        raise NersmithError(
            f"{data if isinstance(data, Path) else 'The data'}: no boxes. {remedy}"
        ) from error
    if bare := next((text for text in texts if text.text.strip() and not text.boxes), None):
        raise bare.place.error(f"there are no boxes. {remedy}")
    return iter(texts)


def _with_columns(texts: Iterator[Text], options: TextOptions) -> Iterator[Text]:
    """Refuse a misspelt column before any work is done."""
    named = [*options.required, *(name for name, _ in options.where)]
    head = list(islice(texts, LOOK_AHEAD if named else 0))
    present = {plain_name(key): key for text in head for key in text.fields}
    for name in named if head else ():
        if plain_name(name) not in present:
            raise (
                head[0]
                .place.at(0)
                .error(f"there is no column {name!r}, only {shorten(list(present.values()), 200)}.")
            )
    return chain(head, texts)


def _filtered(texts: Iterator[Text], options: TextOptions, notes: Notes) -> Iterator[Text]:
    def plain(value: Any) -> str:
        return " ".join(cell_text(value).casefold().split())

    allowed: dict[str, set[str]] = {}
    for name, value in options.where:
        allowed.setdefault(plain_name(name), set()).add(plain(value))
    seen: dict[str, None] = {}
    passed = left = 0
    for text in texts:
        values = {name: text.get(name) for name in allowed}
        # What could not be read has no value to be judged by, and might have passed.
        is_unread = text.problem and None in values.values()
        if is_unread or all(plain(value) in allowed[name] for name, value in values.items()):
            passed += 1
            yield text
            continue
        left += 1
        if len(seen) < 50:
            seen |= dict.fromkeys(map(plain, values.values()))
    if left and not passed:
        raise NersmithError(
            f"No row passes --where. The values there are {shorten(list(seen), 600)}."
        )
    if left:
        notes.add(f"Left out: {left:,} text(s) that do not pass --where")
