"""From records to documents, with an account of every span."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from nersmith.data.account import Account, Finding, Outcome, Remainder, Ruling
from nersmith.data.conventions import apply_convention
from nersmith.data.copies import Case, reconcile_copies
from nersmith.data.documents import Box, Document, Entity, PartialLabel
from nersmith.data.records import Record, shorten
from nersmith.data.repair import repair_spans
from nersmith.data.unknown import unknown_ranges
from nersmith.data.unopened import mark_unopened
from nersmith.errors import NersmithError
from nersmith.formats.fields import plain_keys, plain_name
from nersmith.formats.tables import cell_text


@dataclass(frozen=True, kw_only=True)
class Policy:
    rename: Mapping[str, str] = field(default_factory=dict)
    drop: frozenset[str] = frozenset()
    unopened: Literal["keep", "drop"] | None = None
    max_set_aside: float = 5.0  # per cent
    group: str | None = None  # the field or column whose value names a record's group


def apply_policy(inputs: Iterable[list[Record]], policy: Policy) -> tuple[list[Document], Account]:
    account = Account()
    cases: list[Case] = []
    for records in inputs:
        files = [list(file) for _, file in groupby(records, lambda record: record.place.file)]
        for sequence in [*files, records] if len(files) > 1 else files:
            mark_unopened(sequence)
        for file in files:
            cases += _rule_on_file(file, policy)
    _refuse_unopened([record for record, _ in cases if record.unopened], policy)

    used = []
    for case in cases:
        if reason := _reason_to_leave_out(case[0], policy):
            account.left_out[reason] += 1
        else:
            used.append(case)
    reconcile_copies(used)
    documents = []
    texts = (record for record, _ in cases if not record.second_opinion)
    positions = {id(record): position for position, record in enumerate(texts)}
    for record, rulings in used:
        if not record.second_opinion:
            documents.append(_document(record, rulings, policy, account))
            documents[-1].position = positions[id(record)]
            continue
        for ruling in rulings:
            if ruling.stands:
                ruling.merge("a duplicate of another annotator's span")
    for record, rulings in cases:
        for ruling in rulings:
            account.enter(record, ruling)
    account.documents = len(documents)
    return documents, account


def _rule_on_file(records: list[Record], policy: Policy) -> list[Case]:
    cases = []
    for record in records:
        rulings = []
        for span in record.spans:
            ruling = Ruling(span, span.start, span.end, policy.rename.get(span.label, span.label))
            if record.rejected:
                ruling.exclude("its text was rejected or skipped in the annotation tool")
            elif span.label in policy.drop or ruling.label in policy.drop:
                ruling.exclude("its label is dropped")
            rulings.append(ruling)
        cases.append((record, rulings))
    apply_convention(
        [
            (record.text, [ruling for ruling in rulings if ruling.stands and not ruling.span.fault])
            for record, rulings in cases
            if record.exported or any(span.quote for span in record.spans)
        ]
    )
    for record, rulings in cases:
        repair_spans(record.text, rulings)
    return cases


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


def _document(record: Record, rulings: list[Ruling], policy: Policy, account: Account) -> Document:
    def entities(remainder: Remainder) -> list[Entity]:
        return sorted(
            [Entity(r.start, r.end, r.label) for r in rulings if r.remainder is remainder]
        )

    earlier_misses = [
        miss._replace(label=label)
        for miss in record.inexpressible
        if policy.drop.isdisjoint((miss.label, label := policy.rename.get(miss.label, miss.label)))
    ]
    return Document(
        record.text,
        entities=entities(Remainder.ENTITY),
        partial_labels=[
            *(hint for hint in record.partial_labels if hint.weight),
            *(PartialLabel(*extent) for extent in unknown_ranges(record, rulings)),
        ],
        inexpressible=entities(Remainder.MISS) + earlier_misses,
        boxes=[_upright(box, record, account) for box in record.boxes],
        group=record.group if policy.group is None else _group(record, policy.group),
        lang=record.lang,
        weak=record.weak,
        place=record.place,
        lines={r.start: r.span.line for r in rulings if r.span.line},
    )


def _upright(box: Box, record: Record, account: Account) -> Box:
    if box.x0 <= box.x1 and box.y0 <= box.y1:
        return box
    (x0, x1), (y0, y1) = sorted((box.x0, box.x1)), sorted((box.y0, box.y1))
    word, action = record.text[box.start : box.end], f"read as {x0} {y0} {x1} {y1}"
    account.findings.append(
        Finding(record.place, Outcome.REPAIRED, "", *box[:2], word, "swapped box corners", action)
    )
    return Box(box.start, box.end, x0, y0, x1, y1)


def _group(record: Record, name: str) -> str:
    fields = dict(record.fields)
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
        problems = [found for found in account.findings if found.outcome is Outcome.SET_ASIDE]
        raise NersmithError(
            f"{set_aside:,} of {set_aside + usable:,} spans ({share:.1f}%) cannot be used, and the "
            f"limit is {policy.max_set_aside:g}%. The first are:\n"
            + "".join(f"  {problem}\n" for problem in problems[:8])
            + f"Mend them, or go on without them with --max-set-aside {min(100, int(share) + 1)}."
        )
    if not account.documents:
        reasons = ", ".join(f"{count} {reason}" for reason, count in account.left_out.items())
        raise NersmithError(f"No documents are left to use ({reasons}). Check the export.")
