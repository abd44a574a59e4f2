"""Documents with their entities in colour."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from zlib import crc32

from markupsafe import Markup, escape

from nersmith.data.documents import Box
from nersmith.errors import NersmithError
from nersmith.report.templating import render
from nersmith.runtime.predictions import by_depth

SHOWN_CHARACTERS = 4_000
_OPENING = Markup('<mark style="background: {}">')
_CLOSING = Markup("{}<bdi>{}</bdi></mark>")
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
    return _marked(
        text[:limit],
        [entity for entity in entities if entity[1] <= limit],
        colours,
        len(text) > limit,
    )


def _marked(
    text: str, entities: Sequence[tuple], colours: Mapping[str, str], is_cut: bool
) -> Markup:
    """Each entity is a mark, which may hold others. The browser chooses each line's direction."""
    parts, done = [], 0
    opened: list[tuple[int, str]] = []
    for start, end, label, *_ in [
        *sorted(entities, key=lambda e: (e[0], -e[1])),
        (len(text), 0, None),
    ]:
        while opened and opened[-1][0] <= start:
            until, name = opened.pop()
            parts.append(_CLOSING.format(text[done:until], name))
            done = max(done, until)
        parts.append(escape(text[done:start]))
        done = start
        if label is not None:
            parts.append(_OPENING.format(colours[label]))
            opened.append((end, label))
    return Markup('<div class="entities" dir="auto">{}{}</div>').format(
        Markup().join(parts), " …" * is_cut
    )


def _page(
    text: str, entities: Sequence[tuple], boxes: Sequence[Box], colours: Mapping[str, str]
) -> Markup:
    words, entities = [], by_depth(sorted(entities, key=lambda e: (e[0], -e[1])))[0]
    for box in boxes[:SHOWN_CHARACTERS]:
        before = bisect_right(entities, box.end - 1, key=lambda entity: entity[0])
        label = entities[before - 1][2] if before and entities[before - 1][1] > box.start else None
        words.append((box, text[box.start : box.end], label))
    return Markup(render("page.svg", words=words, colours=colours, bottom=max(b.y1 for b in boxes)))
