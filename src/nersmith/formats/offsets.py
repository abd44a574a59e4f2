"""A text with a list of entities: spaCy's tuples, doccano, Prodigy and JSON Lines at large."""

from typing import Any

from nersmith.data.documents import PartialLabel
from nersmith.data.records import Place, Record, Span, shorten
from nersmith.errors import NersmithError, NoAnnotations
from nersmith.formats.fields import as_label, as_list, as_offset, expect, first, plain_keys
from nersmith.formats.surfaces import Mention

TEXT_KEYS = ("text", "sentence", "content", "data", "document", "note")
SPAN_KEYS = ("entities", "ents", "spans", "annotations", "labels", "label", "ner", "entity")
START_KEYS = ("start", "startoffset", "startchar", "begin", "startindex")
END_KEYS = ("end", "endoffset", "endchar", "stop", "endindex")
LABEL_KEYS = ("label", "labels", "entitygroup", "entitytype", "tag", "type", "category", "entity")
_QUOTE_KEYS = ("text", "value", "word", "mention", "name", "entity")

type Parsed = tuple[Record, list[Mention]]


def read_tuple(value: Any, place: Place) -> Parsed:
    if not (isinstance(value, list | tuple) and len(value) == 2 and isinstance(value[0], str)):
        raise place.error(
            f'expected [text, {{"entities": [...]}}], but found {shorten(value)}. Mend the record.'
        )
    text, rest = value
    return read_object(
        {**plain_keys(rest), "text": text}
        if isinstance(rest, dict)
        else {"text": text, "entities": rest},
        place,
    )


def read_object(fields: dict[str, Any], place: Place) -> Parsed:
    text = first(fields, TEXT_KEYS, str)
    if text is None and "pattern" in fields:
        raise place.error("this is a match pattern, not an annotated text. Name the annotations.")
    if text is None:
        kind = NoAnnotations if fields.keys().isdisjoint(SPAN_KEYS) else NersmithError
        raise place.error(f'the record has no "text", only {shorten(list(fields))}. Add it.', kind)
    record = Record(text, place, fields=fields, exported=True)
    lists = [fields[key] for key in SPAN_KEYS if isinstance(fields.get(key), list | tuple | dict)]
    if not lists:  # Label Studio names the list after the project's own control
        lists = [value for value in fields.values() if _is_label_studio_list(value)]
    if not lists and (odd := first(fields, SPAN_KEYS[:4])):
        expect(odd, list, place, "a list of entities")
    # Prodigy and Label Studio leave the list out when an annotator found nothing.
    record.submitted = bool(first(fields, ("answer", "annotationid")))
    record.unopened = not lists and not record.submitted
    items: Any = next(filter(None, lists), [])
    if isinstance(items, dict) and isinstance(items.get("entities"), list):
        items = items["entities"]
    mentions: list[Mention] = []
    for item in [items] if isinstance(items, dict) else items:
        for found in _read_item(item, record):
            if isinstance(found, Span):
                record.spans.append(found)
            else:
                mentions.append(found)
    if "answer" in fields and ("viewid" in fields or fields["answer"] in ("reject", "ignore")):
        record.rejected = fields["answer"] != "accept"
        if fields.get("viewid") == "ner":  # a yes or no to one span says nothing of the rest
            record.partial_labels.append(PartialLabel(0, len(text)))
    return record, mentions


def read_span(fields: dict[str, Any], place: Place) -> list[Span]:
    """An object with offsets. It is one span for each of its labels."""
    start, end = (as_offset(first(fields, keys), place) for keys in (START_KEYS, END_KEYS))
    key = next((key for key in LABEL_KEYS if fields.get(key) is not None), "label")
    quote = first(fields, (other for other in _QUOTE_KEYS if other != key), str)
    labels = fields.get(key)
    labels = labels if isinstance(labels, list) and labels else [labels]
    return [Span(start, end, as_label(label, place), quote) for label in labels]


def _is_label_studio_list(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, dict) and {"start", "labels"} <= item.keys() for item in value[:1]
    )


def _read_item(item: Any, record: Record) -> list[Span] | list[Mention] | list[Span | Mention]:
    place = record.place
    if isinstance(item, list | tuple):
        return [_read_sequence(item, record)]
    fields = plain_keys(expect(item, dict, place, "an entity such as [start, end, label]"))
    if any(first(fields, keys, int | float) is not None for keys in (START_KEYS, END_KEYS)) or (
        not fields.keys().isdisjoint(START_KEYS) and not fields.keys().isdisjoint(END_KEYS)
    ):
        return read_span(fields, place)
    label_key = next((key for key in LABEL_KEYS if key in fields), None)
    surface = first(fields, (key for key in _QUOTE_KEYS if key != label_key), str)
    if label_key and surface is not None:
        return [Mention(as_label(fields[label_key], place), surface, label_is_first=True)]
    found: list[Span | Mention] = []
    for key, value in item.items():
        if isinstance(value, str):
            found.append(Mention(str(key), value, label_is_first=False))
            continue
        label = as_label(key, place)
        for entry in as_list(value, place, f"the texts labelled {label}"):
            if isinstance(entry, list | tuple):
                found.append(_read_sequence([*entry, label], record))
            else:
                found.append(
                    Mention(label, expect(entry, str, place, "a text"), label_is_first=True)
                )
    return found


def _read_sequence(item: list[Any] | tuple[Any, ...], record: Record) -> Span | Mention:
    place = record.place
    match item:
        case [str(label), int(start), int(end)]:
            return Span(start, end, as_label(label, place))
        case [start, end, label]:
            return Span(as_offset(start, place), as_offset(end, place), as_label(label, place))
        case [str(quote), int(start), int(end), label]:
            return Span(start, end, as_label(label, place), quote)
        case [int(start), int(end), str(label), str(quote)]:
            if label.strip() == record.text[start:end].strip():
                label, quote = quote, label
            return Span(start, end, as_label(label, place), quote)
        case [str(one), str(other)]:
            return Mention(one, other, label_is_first=False)
    raise place.error(f"the entity {shorten(item)} is not [start, end, label]. Mend it.")
