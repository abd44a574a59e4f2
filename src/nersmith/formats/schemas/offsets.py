"""Texts with lists of entities: spaCy's tuples, doccano, Prodigy, GLiNER and JSON at large."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from nersmith.data.documents import PartialLabel
from nersmith.data.fields import plain_names
from nersmith.data.notes import Notes
from nersmith.data.records import Record, Span, shorten
from nersmith.errors import NersmithError
from nersmith.formats.fields import first
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas import keys
from nersmith.formats.schemas.counting import (
    CHARACTERS,
    WORDS,
    WORDS_INCLUSIVE,
    Draft,
    settle_offsets,
)
from nersmith.formats.schemas.entries import Entry, UnknownShape, first_item
from nersmith.formats.schemas.items import read_items
from nersmith.formats.schemas.sentences import lay_out
from nersmith.formats.schemas.surfaces import Mention, place_mentions

# How the formats that count words do so, by the keys that their records have.
_WORD_FORMATS = (
    ({"tokenizedtext"}, WORDS_INCLUSIVE),  # GLiNER
    ({"dockey", "sentences"}, WORDS_INCLUSIVE),  # DyGIE and SciERC
    ({"tokens", "entities", "relations"}, WORDS),  # SpERT
)
_NOTHING = ("NA", "nan")  # as R and pandas write a missing list
_NOT_THE_TEXT = {"id", "annotator", "annotationid", "createdat", "updatedat", "leadtime", "answer"}
_SAMPLE = 50  # records with entities, by which the text's key is found


def read_offsets(
    entries: list[Entry],
    span_keys: Sequence[str],
    options: ReadOptions,
    notes: Notes,
    text_keys: Mapping[str, str] | None = None,
) -> list[Record]:
    """A record for each annotated field. `text_keys` says which that may be, by the spans' key."""
    by_text = defaultdict(list)
    for key in span_keys:
        by_text[_text_key(entries, key, (text_keys or {}).get(key))].append(key)
    if not by_text:
        by_text[_text_key(entries, "", None)] = []
    return [
        record
        for text_key, listed in by_text.items()
        for record in _read_field(entries, text_key, listed, options, notes)
    ]


def _read_field(
    entries: list[Entry], text_key: str, span_keys: list[str], options: ReadOptions, notes: Notes
) -> list[Record]:
    drafts, mentions = [], []
    text_keys, lists = (text_key, *keys.TEXT), (*span_keys, *keys.SPANS)
    seen, usual = set(), _usual_counting(entries, span_keys)
    needs_words = usual != CHARACTERS or options.offsets in (WORDS, WORDS_INCLUSIVE)
    for entry in entries:
        fields, place = entry.fields, entry.place
        text, words = first(fields, text_keys, str), None
        if text is None or (needs_words and not fields.keys().isdisjoint(keys.WORDS)):
            words = _words(entry)
            text = first(fields, text_keys, str)
        if text is None:
            text = _joined(entry, words)
        record = Record(text, place, fields=entry.written, exported=True)
        named: list[Mention] = []
        for key in span_keys:
            if (value := fields.get(key)) and value not in _NOTHING and value == value:
                for item in _read_key(entry, key, text):
                    if isinstance(item, Span):
                        record.spans.append(item)
                    else:
                        named.append(item)
        # Prodigy and Label Studio leave the list out when an annotator found nothing.
        record.submitted = bool(fields.get("answer") or fields.get("annotationid"))
        record.unopened = not record.submitted and first(fields, lists, (list, tuple, dict)) is None
        if record.submitted:
            _read_verdict(record, fields)
        if "annotationid" in fields and not record.rejected:
            task = (str(fields.get("id")), text)
            record.second_opinion = "id" in fields and task in seen
            seen.add(task)
        drafts.append(Draft(record, words))
        if named:
            mentions.append((record, named))
    settle_offsets(drafts, options.offsets, usual, notes)
    place_mentions(mentions)
    return [draft.record for draft in drafts]


def _read_key(entry: Entry, key: str, text: str) -> list[Span | Mention]:
    try:
        return read_items(entry.fields[key], text, entry.place)
    except UnknownShape as error:
        cause = str(error).removeprefix(f"{entry.place}: ")
        raise entry.place.error(f"under {entry.name(key)!r}, {cause}", UnknownShape) from error


def _read_verdict(record: Record, fields: dict[str, Any]) -> None:
    """What Prodigy or Label Studio says of the whole text."""
    record.rejected = fields.get("wascancelled") in (True, "True", "true", "TRUE")
    if "answer" in fields and ("viewid" in fields or fields["answer"] in ("reject", "ignore")):
        record.rejected = fields["answer"] != "accept"
        if fields.get("viewid") == "ner":  # a yes or no to one span says nothing of the rest
            record.partial_labels.append(PartialLabel(0, len(record.text)))


def _words(entry: Entry) -> list[str] | None:
    if (words := entry.words()) is not None:
        return list(map(str, words))
    tokens = first(entry.fields, keys.WORDS, list)
    # Prodigy's tokens are objects that count themselves; UBIAI's are only the entities.
    if tokens and all(
        isinstance(token, dict) and token.keys() >= {"text", "id"} for token in tokens
    ):
        return [str(token["text"]) for token in tokens]
    return None


def _joined(entry: Entry, words: list[str] | None) -> str:
    if words is not None:
        return lay_out(words, None)[0]
    raise entry.place.error(
        f'the record has no "text", only the keys {shorten(list(entry.written), 200)}. Add it.',
        UnknownShape,
    )


def _usual_counting(entries: list[Entry], span_keys: list[str]) -> str | None:
    items = (first_item(entries, key) for key in span_keys)
    if isinstance(item := next(filter(None, items), None), dict):
        names = set(plain_names(tuple(item)))
        if not names.isdisjoint(keys.FIRST_WORD):  # as Prodigy has beside the characters
            return WORDS_INCLUSIVE if names.isdisjoint(keys.START) else CHARACTERS
    return next((how for names, how in _WORD_FORMATS if names <= entries[0].fields.keys()), None)


def _text_key(entries: list[Entry], span_key: str, named: str | None) -> str:
    """The field that the entities quote. Without quotes, a usual name, or else the only choice."""
    annotated = islice((entry for entry in entries if entry.fields.get(span_key)), _SAMPLE)
    votes: Counter[str] = Counter()
    strings: dict[str, None] = {}
    for entry in list(annotated) or entries[:1]:
        texts = {
            key: value
            for key, value in entry.fields.items()
            if type(value) is str and key not in _NOT_THE_TEXT and key != span_key
        }
        strings |= dict.fromkeys(texts)
        if len(texts) > 1 and entry.fields.get(span_key):
            _vote(votes, entry, span_key, texts)
    usual = [key for key in (named, *keys.TEXT) if key in strings]
    best = [key for key, count in votes.items() if count == max(votes.values()) > 0]
    if chosen := [key for key in usual if key in best] or (best if len(best) == 1 else usual):
        return str(chosen[0])
    has_words = entries[0].words() is not None
    return next(iter(strings)) if len(strings) == 1 and span_key and not has_words else "text"


def _vote(votes: Counter[str], entry: Entry, span_key: str, texts: dict[str, str]) -> None:
    try:
        items = read_items(entry.fields[span_key], max(texts.values(), key=len), entry.place)
    except NersmithError:  # which is raised again when the record is read
        return
    for item in items[:_SAMPLE]:
        quote = item.quote if isinstance(item, Span) else item.label_is_first and item.other
        for key, text in texts.items() if quote else ():
            is_there = isinstance(item, Span) and text.startswith(str(quote), item.start)
            votes[key] += (str(quote) in text) * (len(text) > len(str(quote))) + 2 * is_there
