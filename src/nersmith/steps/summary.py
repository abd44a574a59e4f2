"""What training says when it ends: the scores, what they are on, and what to do next."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from nersmith.data.documents import Document, fingerprint
from nersmith.evaluation.comparison import Comparison
from nersmith.evaluation.scores import score
from nersmith.model.folder import load_tagger
from nersmith.model.meta import Basis, Provenance
from nersmith.model.seen import entity_prints
from nersmith.report import remarks
from nersmith.report.tables import Rows, percent, score_rows
from nersmith.steps.reporter import Reporter
from nersmith.steps.train import Trained
from nersmith.training.component import WEIGHTS

_FEW_EXAMPLES, _FAR_BEHIND = 50, 0.1
_LITTLE_TEXT = 300_000  # characters, below which raw text gains most
_OFTEN_NEW = 0.5  # the share of held-out entities that training never showed
_TIMED_CHARACTERS = 20_000


def summarise(trained: Trained, reporter: Reporter) -> None:
    meta = trained.nlp.meta
    made = Provenance.of(meta)
    reporter.note(remarks.about_basis(made))
    reporter.table(score_rows(meta["performance"], made.basis))
    if trained.teacher and (trained.teacher / "meta.json").is_file():
        reporter.table(_side_by_side([trained.teacher, trained.folder], trained.train))
        reporter.note(
            f"Speed is on this machine, on up to {_TIMED_CHARACTERS:,} characters of the raw text."
        )
    for remark in remarks.about_training(made):
        reporter.note(remark)
    reporter.note(f"Next: {next_step(made, trained.train, trained.results)}")


def _side_by_side(folders: Sequence[Path], train: Sequence[Document]) -> Rows:
    texts, size = [], 0
    for document in (item for item in train if item.soft_labels):
        if size < _TIMED_CHARACTERS:
            texts.append(document.text[:_TIMED_CHARACTERS])
            size += len(texts[-1])
    rows = [["Model", "Score", "Words a second", "MB"]]
    for folder in folders:
        tagger = load_tagger(folder)
        made = Provenance.of(tagger.meta)
        tagger.entities(["A first text is slower."])
        started = time.perf_counter()
        tagger.entities(texts)
        rate = len(" ".join(texts).split()) / (time.perf_counter() - started)
        files = (path for path in folder.rglob("*") if path.is_file() and path.name != WEIGHTS)
        found = percent(tagger.meta.get("performance", {}).get("ents_f"))
        rows.append(
            [
                str(folder),
                f"{found} {remarks.SHORT_BASES[made.basis]}" if made.data else "-",
                f"{float(f'{rate:.2g}'):,.0f}",
                f"{sum(path.stat().st_size for path in files) / 1e6:.0f}",
            ]
        )
    return rows


def next_step(made: Provenance, train: Sequence[Document], results: list[Comparison]) -> str:
    """The one thing that would help most."""
    annotated = list(
        {id(item.text): item for item in train if not (item.weak or item.soft_labels)}.values()
    )
    if not annotated or made.basis is Basis.RULES:
        return (
            "annotate 40 texts, and train with them too. That measures the model, and improves it."
        )
    counts = Counter(entity.label for item in annotated for entity in item.entities)
    scores = score(results)
    by_label = {n: one for n, one in scores["ents_per_type"].items() if n in counts}
    is_known = made.basis.is_accuracy and by_label
    rarest = min(counts, key=counts.__getitem__)
    lags = not is_known or by_label.get(rarest, {"f": 0})["f"] < scores["ents_f"] - _FAR_BEHIND
    if counts[rarest] < _FEW_EXAMPLES and lags:
        return f"annotate more examples of {rarest}, which has only {counts[rarest]:,}."
    is_fast = made.config == "config.cfg" and not made.teacher and not annotated[0].boxes
    if is_fast and sum(len(item.text) for item in annotated) < _LITTLE_TEXT and not made.updated:
        return (
            f"add unlabelled texts of the same kind with --texts. With {len(annotated):,} "
            "annotated ones, that gains most. If you have none, use --config accurate."
        )
    known = entity_prints(annotated)
    is_new = [
        fingerprint(compared.document.text[start:end]) not in known
        for compared in results
        for start, end, _ in compared.gold
    ]
    if is_fast and is_known and sum(is_new) > _OFTEN_NEW * len(is_new):
        return (
            f"use --config accurate. {sum(is_new) / len(is_new):.0%} of the dev entities never "
            "occur in training, and it reads their context better."
        )
    mistakes = {n: one["predicted"] + one["gold"] - 2 * one["right"] for n, one in by_label.items()}
    worst = max(mistakes, key=mistakes.__getitem__) if mistakes else rarest
    return (
        f"annotate more examples of {worst}, which has most of the mistakes. "
        "`nersmith predict --least-sure 40` chooses the texts."
    )
