"""doccano's export for a team: a file for each member, and in each of them every text."""

from collections import defaultdict

from nersmith.data.notes import Notes
from nersmith.data.records import Record

_LABELS = ("label", "labels", "entities")


def merge_members(inputs: list[list[Record]], notes: Notes) -> list[list[Record]]:
    """Each text counts once. A member who marked nothing in it has no say if another did."""
    if len({record.place.file for records in inputs for record in records}) < 2:
        return inputs
    copies: dict[tuple[object, str], list[Record]] = defaultdict(list)
    for record in (record for records in inputs for record in records):
        number = record.fields.get("id")
        is_doccano = type(number) is int and record.exported and not record.submitted
        if is_doccano and any(key in record.fields for key in _LABELS):
            copies[number, record.text].append(record)
    unwanted: set[int] = set()
    annotator = None  # of the latest text, who is likeliest to have seen the next one too
    for same in copies.values():
        files = [record.place.file for record in same]
        marked = [record for record in same if record.spans]
        annotator = marked[0].place.file if marked else annotator
        if len(files) == 1 or len(set(files)) < len(files):
            continue
        kept = marked or [same[files.index(annotator) if annotator in files else 0]]
        unwanted |= set(map(id, same)) - set(map(id, kept))
        for record in kept[1:]:
            record.second_opinion = True
        for file in files:
            notes.add(
                "these have the same texts, as doccano writes a file for each member. Each text "
                "counts once, with the spans of those who marked any",
                file,
            )
    return [[record for record in records if id(record) not in unwanted] for records in inputs]
