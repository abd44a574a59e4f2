"""Records with a tag for each word: Hugging Face's, a sentence beside its tags, and spaCy's v2."""

from collections.abc import Sequence
from typing import Any

from nersmith.data.fields import cell_text
from nersmith.data.notes import Notes
from nersmith.data.records import Place, Record, shorten
from nersmith.formats.containers.python_literals import parse_cell
from nersmith.formats.fields import as_list, as_mappings, expect, first
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas import keys
from nersmith.formats.schemas.entries import LISTED, Entry, UnknownShape
from nersmith.formats.schemas.sentences import BY_CHARACTER, Sentence, to_records
from nersmith.formats.schemas.tags import UNKNOWN, split_tags

_TEXTS = (*keys.TEXT, *keys.WORDS)


def read_tagged_words(
    entries: list[Entry], tag_keys: Sequence[str], options: ReadOptions, notes: Notes
) -> list[Record]:
    """Without `tag_keys`, every word is outside."""
    called = entries[0].name(tag_keys[0]) if tag_keys else "tags"
    sentences = [_sentence(entry, tag_keys) for entry in entries]
    return to_records(sentences, options, notes, tags_called=called)


def tags_under(entry: Entry, key: str) -> list[str]:
    tags = entry.fields.get(key)
    if isinstance(tags, str):
        return split_tags(tags)
    return list(map(str.strip, _strings([tags] if type(tags) is int else tags, entry.place, key)))


def words_for(text: str, tags: int) -> list[str]:
    """A sentence's words, or in a script without spaces its characters, if each has a tag."""
    words = text.split("\2") if "\2" in text else text.split()
    if len(words) == tags or not (text.isalnum() or BY_CHARACTER.search(text)):
        return words
    return next((list(one) for one in (text, "".join(words)) if len(one) == tags), words)


def _sentence(entry: Entry, tag_keys: Sequence[str]) -> Sentence:
    fields, place = entry.fields, entry.place
    layers = [tags_under(entry, key) for key in tag_keys]
    listed = entry.words()
    text = first(fields, _TEXTS, str)
    if listed is not None:
        words = _strings(listed, place, "tokens")
    elif text is not None:
        words = words_for(first(fields, keys.WORDS, str) or text, len(layers[0]) if layers else -1)
    else:
        raise place.error(
            f'the record has no "tokens" or "text", only {shorten(list(entry.written), 200)}.',
            UnknownShape,
        )
    boxes = first(fields, keys.BOXES) or None
    if isinstance(boxes, str) and LISTED.match(boxes):
        boxes = parse_cell(boxes, place)
    boxes = as_list(boxes, place, "bboxes")
    for key, given in (*zip(tag_keys, layers, strict=True), ("bboxes", boxes or words)):
        if len(given) != len(words):
            kind = "tokens" if listed is not None else "words between spaces"
            raise place.error(
                f"there are {len(words)} {kind} but {len(given)} {entry.name(key)}. Give one for "
                "each."
            )
    width, height = (first(fields, names) for names in keys.PAGE_SIZE) if boxes else (0, 0)
    return Sentence(
        words,
        layers or [["O"] * len(words)],
        place,
        boxes=boxes,
        page_size=(width, height) if width and height else None,
        text=text,
        fields=entry.written,
    )


def is_spacy_v2(fields: dict[str, Any]) -> bool:
    match fields.get("paragraphs"):
        case [] | [{"sentences": list()}, *_]:
            return True
    return False


def read_spacy_v2(entries: list[Entry], options: ReadOptions, notes: Notes) -> list[Record]:
    """A paragraph is a record, as in spaCy, and those of a document stay in one part of a split."""
    sentences = []
    for fields, place, written in entries:
        for paragraph in as_mappings(fields.get("paragraphs"), place, "paragraphs"):
            tokens = [
                token
                for sentence in as_mappings(paragraph.get("sentences"), place, "sentences")
                for token in as_mappings(sentence.get("tokens"), place, "tokens")
            ]
            if paragraph.get("entities") and not any(token.get("ner") for token in tokens):
                problem = "a paragraph has 'entities', but its tokens have no 'ner' tags."
                raise place.error(problem, UnknownShape)
            words = _strings([token.get("orth") for token in tokens], place, "orth")
            tags = _strings([token.get("ner") or UNKNOWN for token in tokens], place, "ner")
            # spaCy's own converter puts a whole corpus into one document, which is no group.
            group = f"document {place.number}" if len(entries) > 1 else None
            text = first(paragraph, ["raw"], str)
            sentences.append(Sentence(words, [tags], place, text=text, fields=written, group=group))
    return to_records(sentences, options, notes, tags_called="ner tags")


def _strings(values: Any, place: Place, what: str) -> list[str]:
    values = values if type(values) is list else as_list(values, place, what)
    if set(map(type, values)) == {str}:
        return values
    what = f"strings in {what}"
    return [cell_text(expect(value, str | int | float, place, what)) for value in values]
