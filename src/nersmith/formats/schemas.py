"""Which schema a JSON value follows, and the records that it gives."""

from typing import Any

from nersmith.data.records import Record
from nersmith.errors import NoAnnotations
from nersmith.formats import offsets, tokens
from nersmith.formats.dataturks import read_dataturks
from nersmith.formats.fields import expect, plain_keys
from nersmith.formats.json_values import Located
from nersmith.formats.label_studio import read_tasks
from nersmith.formats.options import RECORD_FORMATS, ReadOptions
from nersmith.formats.sentences import Sentence, to_records
from nersmith.formats.surfaces import place_mentions


def read_values(values: list[Located], options: ReadOptions) -> list[Record]:
    forced = options.format if options.format in RECORD_FORMATS else None
    parsed: list[offsets.Parsed] = []
    sentences: list[Sentence] = []
    tasks = []
    for value, place in values:
        if value is None:  # a text that the annotator skipped
            continue
        if forced == "tuples" or (not forced and isinstance(value, list | tuple)):
            parsed.append(offsets.read_tuple(value, place))
            continue
        fields = plain_keys(expect(value, dict, place, "a record with a text and its entities"))
        match forced or _schema(fields):
            case "tokens":
                sentences.append(tokens.read_tagged_words(fields, place, options.needs_labels))
            case "spacy-v2":  # whose own converter puts a whole corpus into one document
                sentences += tokens.read_spacy_v2(fields, place, grouped=len(values) > 1)
            case "label-studio" if isinstance(fields.get("data"), dict):
                tasks.append((fields, place))
            case "dataturks":
                parsed.append((read_dataturks(fields, place), []))
            case _:
                parsed.append(offsets.read_object(fields, place))
    place_mentions(parsed)
    records = [record for record, _ in parsed] + read_tasks(tasks)
    records += to_records(sentences, options, tags_called="ner_tags")
    if options.needs_labels and records and all(record.unopened for record in records):
        raise (
            records[0]
            .place.at(0)
            .error(
                'no record has annotations. Put them under "entities", as [start, end, label].',
                NoAnnotations,
            )
        )
    return sorted(records, key=lambda record: record.place.number)


def _schema(fields: dict[str, Any]) -> str:
    if "paragraphs" in fields:
        return "spacy-v2"
    if isinstance(fields.get("data"), dict):
        return "label-studio"
    if "content" in fields and "annotation" in fields:
        return "dataturks"
    return "tokens" if tokens.has_tagged_words(fields) else "offsets"
