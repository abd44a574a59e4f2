"""From records to documents, with an account of every span."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from typing import Literal

from nersmith.data.account import Account, AccountRow, CheckedRecord, CheckedSpan, Effect, Outcome
from nersmith.data.conventions import apply_convention
from nersmith.data.copies import reconcile_copies
from nersmith.data.documents import Box, Document, Entity, PartialLabel
from nersmith.data.fields import cell_text, plain_keys, plain_name
from nersmith.data.labels import final_labels
from nersmith.data.notes import Notes
from nersmith.data.overlaps import has_overlaps, resolve_overlaps, shows_nesting, split_by_depth
from nersmith.data.records import Fault, Record, shorten
from nersmith.data.repair import repair_spans
from nersmith.data.unknown import unknown_ranges
from nersmith.data.unopened import mark_unopened
from nersmith.errors import NersmithError

type Part = Sequence[list[Record]]  # the inputs that make one corpus, such as the training data


@dataclass(frozen=True, kw_only=True)
class Policy:
    rename: Mapping[str, str] = field(default_factory=dict)
    drop: frozenset[str] = frozenset()
    unopened: Literal["keep", "drop"] | None = None
    max_set_aside: float = 5.0  # per cent
    group: str | None = None  # the field or column whose value names a record's group
    nested: bool = False  # keep spans inside others, however few they are


def apply_policy(
    parts: Sequence[Part], policy: Policy, notes: Notes
) -> list[tuple[list[Document], Account]]:
    """The spelling of labels, affixes and nesting are decided for all the parts together."""
    records = [record for part in parts for record in chain(*part)]
    given = (span.label for record in records for span in record.spans)
    missed = (miss.label for record in records for miss in record.inexpressible)
    labels, dropped = final_labels(chain(given, missed), policy.rename, policy.drop, notes)
    inputs = [[_check_input(listed, labels, dropped, notes) for listed in part] for part in parts]
    corpora = [list(chain(*part)) for part in inputs]
    repair_spans(corpora, notes)
    policy = replace(policy, nested=_settle_overlaps(inputs, policy, notes))
    results = [_corpus(corpus, policy) for corpus in corpora]
    for _, account in results:
        account.notes = list(notes)
    return results


def _check_input(
    records: list[Record], labels: Mapping[str, str], dropped: set[str], notes: Notes
) -> list[CheckedRecord]:
    checked = [
        (one, _check_labels(one, labels, dropped) if one.spans or one.inexpressible else [])
        for one in records
    ]
    files = [list(file) for _, file in groupby(checked, lambda pair: pair[0].place.file)]
    for sequence in [*files, checked] if len(files) > 1 else files:
        mark_unopened([record for record, _ in sequence])
    # One text is too little to show how its offsets count, so files of one are judged together.
    single = [file[0] for file in files if len(file) == 1] if len(files) > 1 else []
    for file in files:
        apply_convention(file, notes, may_shift=len(file) > 1 or not single)
    if single:
        apply_convention(single, notes)
    return checked


def _check_labels(
    record: Record, labels: Mapping[str, str], dropped: set[str]
) -> list[CheckedSpan]:
    spans = [CheckedSpan(span, span.start, span.end, labels[span.label]) for span in record.spans]
    for span in spans:
        if record.rejected:
            span.exclude("its text was rejected or skipped in the annotation tool")
        elif span.given.fault is Fault.REJECTED:
            span.exclude(Fault.REJECTED)
        elif span.given.label in dropped:
            span.exclude("its label is dropped")
    if misses := record.inexpressible:
        record.inexpressible = [
            miss._replace(label=labels[miss.label]) for miss in misses if miss.label not in dropped
        ]
    return spans


def _settle_overlaps(parts: list[list[list[CheckedRecord]]], policy: Policy, notes: Notes) -> bool:
    """Returns whether the data nests."""
    nested = policy.nested
    overlapping: list[CheckedRecord] = []
    for inputs in parts:
        found = [[pair for pair in checked if has_overlaps(pair[1])] for checked in inputs]
        sizes = [sum(len(spans) for _, spans in checked) for checked in inputs]
        together = list(chain(*found))
        nested = nested or any(
            map(shows_nesting, [together, *found], [sum(sizes), *sizes], strict=True)
        )
        overlapping += together
    for record, spans in overlapping:
        resolve_overlaps(record.text, spans, nested=nested)
    if nested and overlapping:
        notes.add("Spans that lie inside others are kept, as nested entities")
    return nested


def _corpus(checked: list[CheckedRecord], policy: Policy) -> tuple[list[Document], Account]:
    account = Account()
    _refuse_unopened([record for record, _ in checked if record.unopened], policy)
    used = []
    for pair in checked:
        if reason := _reason_to_leave_out(pair[0], policy):
            account.left_out[reason] += 1
        else:
            used.append(pair)
    reconcile_copies(used)
    documents = []
    texts = (record for record, _ in checked if not record.second_opinion)
    positions = {id(record): position for position, record in enumerate(texts)}
    for record, spans in used:
        if not record.second_opinion:
            documents.append(_document(record, spans, policy, account))
            documents[-1].position = positions[id(record)]
            continue
        for span in spans:
            if span.is_entity:
                span.merge("a duplicate of another annotator's span")
    for record, spans in checked:
        for span in spans:
            account.enter(record, span)
    account.documents = len(documents)
    return documents, account


def _refuse_unopened(unopened: list[Record], policy: Policy) -> None:
    unopened = [record for record in unopened if record.text.strip()]
    if unopened and policy.unopened is None:
        raise unopened[0].place.error(
            f"{len(unopened)} text(s), starting here, have no entities and look as if nobody has "
            "annotated them yet; training on them would teach the model to miss entities. Choose: "
            "--unopened drop leaves them out, and --unopened keep says that they truly have none."
        )


def _reason_to_leave_out(record: Record, policy: Policy) -> str | None:
    if record.rejected:
        return "rejected or skipped in the annotation tool"
    if not record.text.strip():
        return "empty"
    return "never opened" if record.unopened and policy.unopened == "drop" else None


def _document(
    record: Record, spans: list[CheckedSpan], policy: Policy, account: Account
) -> Document:
    document = Document(
        record.text,
        inexpressible=list(record.inexpressible),
        group=record.group if policy.group is None else _group(record, policy.group),
        lang=record.lang,
        weak=record.weak,
        place=record.place,
    )
    if record.boxes:
        document.boxes = [_upright(box, record, account) for box in record.boxes]
    if spans:
        entities = [Entity(span.start, span.end, span.label) for span in spans if span.is_entity]
        document.entities = sorted(entities)
        document.lines = {span.start: span.given.line for span in spans if span.given.line}
        if policy.nested:
            document.entities, document.nested = split_by_depth(spans)
    if record.partial_labels or len(document.entities) < len(spans):
        misses = [Entity(s.start, s.end, s.label) for s in spans if s.effect is Effect.MISS]
        document.inexpressible[:0] = sorted(misses)
        document.partial_labels = [
            *(part for part in record.partial_labels if part.weight),
            *(PartialLabel(*extent) for extent in unknown_ranges(record, spans)),
        ]
    return document


def _upright(box: Box, record: Record, account: Account) -> Box:
    if box.x0 <= box.x1 and box.y0 <= box.y1:
        return box
    (x0, x1), (y0, y1) = sorted((box.x0, box.x1)), sorted((box.y0, box.y1))
    word, action = record.text[box.start : box.end], f"read as {x0} {y0} {x1} {y1}"
    cause = "swapped box corners"
    account.rows.append(
        AccountRow(record.place, Outcome.REPAIRED, "", *box[:2], word, cause, action)
    )
    return Box(box.start, box.end, x0, y0, x1, y1)


def _group(record: Record, name: str) -> str:
    fields = plain_keys(record.fields)
    for nested in (fields.get("meta"), fields.get("metadata")):
        if isinstance(nested, dict):
            fields |= plain_keys(nested)
    fields.setdefault("file", record.place.file.replace("\\", "/").rpartition("/")[2])
    group = cell_text(fields.get(plain_name(name))).strip() or record.group
    if not group:
        raise record.place.error(
            f"there is no value for --group {name}; the record has {shorten(list(fields), 200)}. "
            "Give every record one."
        )
    return ascii(group.casefold())[1:-1]


def check_account(account: Account, policy: Policy) -> None:
    """Fail if there is nothing to use, or if too much was set aside to pass over."""
    set_aside = account.total(Outcome.SET_ASIDE)
    usable = account.total(Outcome.KEPT, Outcome.REPAIRED)
    if 100 * set_aside > policy.max_set_aside * (set_aside + usable):
        share = 100 * set_aside / (set_aside + usable)
        problems = [row for row in account.rows if row.outcome is Outcome.SET_ASIDE]
        raise NersmithError(
            f"{set_aside:,} of {set_aside + usable:,} spans ({share:.1f}%) cannot be used, and the "
            f"limit is {policy.max_set_aside:g}%. The first are:\n"
            + "".join(f"  {problem}\n" for problem in problems[:8])
            + f"Mend them, or go on without them with --max-set-aside {min(100, int(share) + 1)}."
        )
    if not account.documents:
        reasons = ", ".join(f"{count} {reason}" for reason, count in account.left_out.items())
        raise NersmithError(f"No documents are left to use ({reasons}). Check the export.")
