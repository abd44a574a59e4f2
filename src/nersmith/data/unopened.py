"""Texts that an annotation tool exported before anybody had looked at them."""

from itertools import groupby

from nersmith.data.records import Record

SHORTEST_RUN = 5
_CHANCE = 1e-3
_SHARE_IF_IN_THE_MIDDLE = 0.2


def mark_unopened(records: list[Record]) -> None:
    """Mark each run of texts without entities that is too long to be chance.

    Chance is judged by how often the texts outside the run have none. Real corpora have dull
    stretches, so a run in the middle must also be a fifth of all texts.
    """
    records = [
        record
        for record in records
        if (record.exported or record.spans) and not (record.rejected or record.unopened)
    ]
    empty = sum(not record.spans for record in records)
    for is_empty, neighbours in groupby(records, lambda record: not record.spans):
        run = list(neighbours)
        if not is_empty or len(run) < SHORTEST_RUN:
            continue
        at_an_end = run[0] is records[0] or run[-1] is records[-1]
        usual = (empty - len(run) + 1) / (len(records) - len(run) + 2)
        if usual ** len(run) < _CHANCE and (
            at_an_end or len(run) >= _SHARE_IF_IN_THE_MIDDLE * len(records)
        ):
            for record in run:
                record.unopened = not record.submitted
