"""JSON objects and table rows of no special format: find their annotations, and read those."""

from contextlib import suppress

from nersmith.data.fields import plain_name
from nersmith.data.notes import Notes
from nersmith.data.records import Record, shorten
from nersmith.errors import NersmithError, NoAnnotations
from nersmith.formats.fields import first
from nersmith.formats.options import ReadOptions
from nersmith.formats.schemas import keys, span_rows
from nersmith.formats.schemas.dygie import flatten_sentences
from nersmith.formats.schemas.entries import Entry, first_item, name_in
from nersmith.formats.schemas.offsets import read_offsets
from nersmith.formats.schemas.survey import Holds, survey
from nersmith.formats.schemas.tag_columns import choose_between, numbers_stand_for
from nersmith.formats.schemas.tokens import read_tagged_words, tags_under

type Keys = dict[str, Holds]

_SCORES = ("score", "confidence", "prob", "probability")


def read_objects(entries: list[Entry], options: ReadOptions, notes: Notes) -> list[Record]:
    flatten_sentences(entries)
    if not options.needs_labels:
        has_words = entries[0].words() is not None
        if has_words and (first(entries[0].fields, keys.BOXES) or "text" not in entries[0].fields):
            return read_tagged_words(entries, [], options, notes)
        return read_offsets(entries, [], options, notes)
    if not options.tag_column and (column := span_rows.text_column(entries)):
        return span_rows.read_span_rows(entries, column, options, notes)
    if not options.tag_column and span_rows.has_mentions(entries):
        return span_rows.read_mention_rows(entries)
    chosen = [plain_name(name) for name in options.tag_column]
    found = survey(entries, chosen, notes)
    if chosen:
        found = _chosen(entries, found, options, notes)
    else:
        found = _without_predictions(entries, found, notes)
        if len(found) > 1 and _are_rivals(entries, found):
            return _read_if_equal(entries, found, options, notes)
    if not found and not any(map(_was_opened, entries)):
        raise _no_annotations(entries[0])
    return _read(entries, found, options, notes)


def _read(entries: list[Entry], found: Keys, options: ReadOptions, notes: Notes) -> list[Record]:
    tag_keys = [key for key, holds in found.items() if holds is Holds.TAGS]
    span_keys = [key for key in found if key not in tag_keys]
    if not tag_keys:
        return read_offsets(entries, span_keys, options, notes)
    if options.tag_column and span_keys:
        raise entries[0].place.error(
            f"{entries[0].name(tag_keys[0])!r} holds tags and {entries[0].name(span_keys[0])!r} "
            "spans, which cannot be layers of each other. Name one with --tag-column."
        )
    if options.tag_column or len(found) == 1:
        return read_tagged_words(entries, tag_keys, options, notes)
    # Files that were joined: each record has just one of the keys.
    by_key: dict[str | None, list[Entry]] = {}
    for entry in entries:
        by_key.setdefault(next((k for k in tag_keys if k in entry.fields), None), []).append(entry)
    return [
        record
        for key, same in by_key.items()
        for record in (
            read_tagged_words(same, [key], options, notes)
            if key
            else read_offsets(same, span_keys, options, notes)
        )
    ]


def _chosen(entries: list[Entry], found: Keys, options: ReadOptions, notes: Notes) -> Keys:
    head, chosen = entries[0], {}
    for name in options.tag_column:
        key = plain_name(name)
        if key not in found and not any(entry.fields.get(key) == [] for entry in entries):
            raise head.place.at(0).error(
                f"--tag-column names {name!r}, but no record has entities or tags under it. The "
                f"first has the keys {shorten(list(head.written), 200)}."
            )
        chosen[key] = found.get(key, Holds.SPANS)
    for key in found:
        if key not in chosen:
            notes.left(f"{head.name(key)!r}, which --tag-column does not name", head.place.file)
    return chosen


def _without_predictions(entries: list[Entry], found: Keys, notes: Notes) -> Keys:
    """doccano exports again whatever it imported, such as an earlier model's entities."""
    head = entries[0]
    own = None
    if isinstance(head.written.get("Comments"), list):
        has_entities = "label" not in head.fields or not head.fields.keys().isdisjoint(
            ("relations", "cats")
        )
        own = "entities" if has_entities else "label"
        if own not in found and any(entry.fields.get(own) != [] for entry in entries):
            own = None
    scored = [key for key in found if _has_scores(entries, key)]
    lists = [key for key in (*found, *keys.SPANS) if isinstance(head.fields.get(key), list)]
    unscored = [
        key for key in lists if key not in scored and (key in found or not head.fields[key])
    ]
    kept = {}
    for key, holds in found.items():
        if key != own and (own or (key in scored and unscored)):
            what = "what doccano imported" if own else "predictions, since they have scores"
            notes.left(f"{head.name(key)!r}: {what}", head.place.file)
        else:
            kept[key] = holds
    return kept


def _has_scores(entries: list[Entry], key: str) -> bool:
    """Label Studio keeps the score of a prediction that an annotator has accepted."""
    item = first_item(entries, key)
    return isinstance(item, dict) and "labels" not in item and first(item, _SCORES) is not None


def _are_rivals(entries: list[Entry], found: Keys) -> bool:
    """Label Studio has a list for each of a project's controls, and those belong together."""
    items = [first_item(entries, key) for key in found]
    if all(isinstance(item, dict) and item.keys() & {"labels", "taxonomy"} for item in items):
        return False
    return any(
        sum(entry.fields.get(key) not in (None, "") for key in found) > 1 for entry in entries
    )


def _read_if_equal(
    entries: list[Entry], found: Keys, options: ReadOptions, notes: Notes
) -> list[Record]:
    """Data sets often give the same entities twice, such as in tags and in their numbers."""
    head = entries[0]
    names = {key: name_in(entries, key) for key in found}
    tags = {
        key: [tag for entry in entries for tag in tags_under(entry, key)]
        for key, holds in found.items()
        if holds is Holds.TAGS
    }
    distinct = [
        k for k in found if not any(numbers_stand_for(tags.get(k), t) for t in tags.values())
    ]
    key, *others = sorted(distinct, key=lambda key: found[key] is not Holds.TAGS)
    rivalry = choose_between([names[key] for key in distinct], head.place.at(0), "keys")
    # Numbers in two columns have names of their own, so only the same numbers are the same tags.
    numbered = [tags[k] for k in distinct if "".join(tags.get(k, ())[:1]).isdecimal()]
    if any(listed != numbered[0] for listed in numbered):
        raise rivalry
    records = _read(entries, {key: found[key]}, options, notes)
    for other in others:
        with suppress(NersmithError):
            again = _read(entries, {other: found[other]}, options, Notes())
            if len(again) == len(records) and all(map(_agree, records, again, strict=True)):
                continue
        raise rivalry
    for other in found:
        if other != key:
            notes.left(f"{names[other]!r}, which repeats {names[key]!r}", head.place.file)
    return records


def _agree(one: Record, other: Record) -> bool:
    """By their entities' texts, since a list of words may be spaced otherwise than the text."""
    ones, others = (
        [
            ("".join(r.text[span.start : span.end].split()), span.label.casefold())
            for span in r.spans
        ]
        for r in (one, other)
    )
    return sorted(ones) == sorted(others) or (not other.exported and set(ones) == set(others))


def _was_opened(entry: Entry) -> bool:
    """An empty list says that a text has no entities, as does a tool's mark of a submitted text."""
    fields = entry.fields
    is_submitted = (
        fields.get("answer") in ("accept", "reject", "ignore") or "annotationid" in fields
    )
    has_classes = any(
        isinstance(fields.get(key), str) and fields[key] for key in ("label", "labels")
    )
    is_empty = any(fields.get(key) in ([], (), {}) for key in keys.SPANS)
    return (is_empty or is_submitted) and not has_classes and not fields.get("label")


def _no_annotations(entry: Entry) -> NersmithError:
    if "pattern" in entry.fields and first(entry.fields, keys.TEXT) is None:
        problem = "this is a match pattern, not an annotated text. Name the annotations."
        return entry.place.error(problem)
    key = next((key for key in (*keys.SPANS, *keys.TAGS) if entry.fields.get(key)), None)
    missing = "No record has entities or tags"
    if key:
        missing = f"{entry.name(key)!r} holds {shorten(entry.fields[key])}, which marks no words"
    elif all(first(entry.fields, names) is not None for names in (keys.START, keys.END)):
        missing = "There are offsets, but nothing is called label"
    if first(entry.fields, (*keys.TEXT, *keys.WORDS)) is None:
        missing += ", and nothing is called text"
    return entry.place.at(0).error(
        f"the first record has {shorten(list(entry.written), 200)}. {missing}. List each text's "
        'entities under "entities", as [[start, end, label], ...].',
        NoAnnotations,
    )
