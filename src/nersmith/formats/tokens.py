"""JSON with a list of words: Hugging Face's `tokens` and `ner_tags`, and spaCy's v2 JSON."""

from collections.abc import Iterator
from typing import Any

from nersmith.data.records import Place
from nersmith.formats.fields import as_list, as_mappings, expect, first
from nersmith.formats.sentences import Sentence
from nersmith.formats.tags import UNKNOWN

WORD_KEYS = ("tokens", "words")
TAG_KEYS = ("nertags", "tags", "labels", "ner", "nerlabels")
BOX_KEYS = ("bboxes", "boxes", "bbox")
_PAGE_KEYS = (("pagewidth", "imagewidth", "width"), ("pageheight", "imageheight", "height"))


def has_tagged_words(fields: dict[str, Any]) -> bool:
    words, tags = (first(fields, keys, list | tuple) for keys in (WORD_KEYS, TAG_KEYS))
    if words is None or (tags is None and "text" in fields and not first(fields, BOX_KEYS)):
        return False
    return not any(
        isinstance(item, list | tuple | dict) for item in (*words[:1], *(tags or ())[:1])
    )


def read_tagged_words(fields: dict[str, Any], place: Place, needs_labels: bool) -> Sentence:
    words = _strings(first(fields, WORD_KEYS), place, "tokens")
    tags = (
        _strings(first(fields, TAG_KEYS), place, "ner_tags") if needs_labels else ["O"] * len(words)
    )
    boxes = as_list(first(fields, BOX_KEYS), place, "bboxes")
    for name, listed in (("ner_tags", tags), ("bboxes", boxes or words)):
        if len(listed) != len(words):
            raise place.error(
                f"there are {len(words)} tokens but {len(listed)} {name}. Give one for each token."
            )
    width, height = (first(fields, keys) for keys in _PAGE_KEYS)
    return Sentence(
        words,
        [tag.strip() for tag in tags],
        place,
        boxes=boxes,
        page_size=(width, height) if width and height else None,
        text=first(fields, ["text"], str),
        fields=fields,
    )


def read_spacy_v2(fields: dict[str, Any], place: Place, *, grouped: bool) -> Iterator[Sentence]:
    """A paragraph is a record, as in spaCy; if `grouped`, a document's stay in one part."""
    paragraphs = as_mappings(fields.get("paragraphs"), place, "paragraphs")
    for paragraph in paragraphs:
        tokens = [
            token
            for sentence in as_mappings(paragraph.get("sentences"), place, "sentences")
            for token in as_mappings(sentence.get("tokens"), place, "tokens")
        ]
        yield Sentence(
            _strings([token.get("orth") for token in tokens], place, "orth"),
            _strings([token.get("ner") or UNKNOWN for token in tokens], place, "ner"),
            place,
            text=first(paragraph, ["raw"], str),
            fields=fields,
            group=f"document {place.number}" if grouped else None,
        )


def _strings(values: Any, place: Place, what: str) -> list[str]:
    return [
        value
        if type(value) is str
        else str(expect(value, int | float, place, f"strings in {what}"))
        for value in as_list(values, place, what)
    ]
