"""Documents with their entities in colour."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from zlib import crc32

from markupsafe import Markup, escape
from spacy import displacy

from nersmith.data.documents import Box
from nersmith.errors import NersmithError
from nersmith.report.templating import render

SHOWN_CHARACTERS = 4_000
_HUES, _LIGHTNESSES = 7, (82, 70, 90)


def palette(labels: Iterable[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """A label's colour follows from its name; only if that is taken does it move to the next."""
    labels = sorted(set(labels))
    for label, colour in chosen.items():
        if label not in labels:
            raise NersmithError(f"--color names {label!r}, but the labels are {', '.join(labels)}.")
        if not re.fullmatch(r"#([0-9a-fA-F]{3}|[0-9a-fA-F]{6})|[a-zA-Z]+", colour):
            raise NersmithError(f"{colour!r} is not a colour. Write one such as #ffd54f or salmon.")
    colours, used = {}, set()
    for number, label in enumerate(labels):
        shade, hue = number // _HUES, crc32(label.encode()) % _HUES
        while (shade, hue) in used:
            hue = (hue + 3) % _HUES
        used.add((shade, hue))
        colours[label] = f"hsl({360 // _HUES * hue} 80% {_LIGHTNESSES[shade % len(_LIGHTNESSES)]}%)"
    return colours | dict(chosen)


def draw(
    text: str,
    entities: Sequence[tuple],
    boxes: Sequence[Box],
    colours: Mapping[str, str],
    limit: int = SHOWN_CHARACTERS,
) -> Markup:
    """A page's words in their places, or else the beginning of the text."""
    if boxes:
        return _page(text, entities, boxes, colours)
    shown = [
        # displaCy escapes the text but not the label, and finds colours by the label in capitals.
        {"start": start, "end": end, "label": str(escape(label)), "params": {"bg": colours[label]}}
        for start, end, label, *_ in entities
        if end <= limit
    ]
    clipped = text[:limit] + " …" * (len(text) > limit)
    document: Any = {"text": clipped, "ents": shown}
    return Markup(displacy.render(document, style="ent", manual=True, jupyter=False))


def _page(
    text: str, entities: Sequence[tuple], boxes: Sequence[Box], colours: Mapping[str, str]
) -> Markup:
    words = []
    for box in boxes[:SHOWN_CHARACTERS]:
        before = bisect_right(entities, box.end - 1, key=lambda entity: entity[0])
        label = entities[before - 1][2] if before and entities[before - 1][1] > box.start else None
        words.append((box, text[box.start : box.end], label))
    return Markup(render("page.svg", words=words, colours=colours, bottom=max(b.y1 for b in boxes)))
