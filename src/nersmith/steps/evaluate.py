"""Score a pipeline, and write the metrics and the report."""

import json
from collections.abc import Mapping
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import EntityRuler

from nersmith.data.documents import Document, Entity
from nersmith.evaluation import evaluate as evaluation
from nersmith.files import replacing
from nersmith.formats.sources import ACCOUNT_SUFFIX
from nersmith.model.folder import SEEN_TEXTS, count_seen, labels_of, read_json, record_for_card
from nersmith.report.drawing import palette
from nersmith.report.evaluation_page import write_report
from nersmith.report.tables import write_csv
from nersmith.steps.data import Data, Reader, protect_inputs


def evaluate(
    nlp: Language,
    data: Data,
    output: Path | None,
    reader: Reader,
    *,
    folder: Path | None,
    train: Data | None = None,
    other: Language | None = None,
    colours: Mapping[str, str],
    quotes: bool = True,
) -> evaluation.Evaluation:
    """`folder` is where the pipeline was loaded from, if the card should get these scores."""
    protect_inputs([data, train], [output] if output else [])
    account_file = output / f"test{ACCOUNT_SUFFIX}" if output and quotes else None
    rulers = [name for name, component in nlp.pipeline if isinstance(component, EntityRuler)]
    if rulers:
        documents = reader.annotated_if_so(data, account_file) or _by_rules(
            nlp, rulers, reader.texts(data)
        )
    else:
        documents = reader.annotated({"test": [data]}, account_file)["test"]
    home = nlp.path or Path("-")
    seen_entities = set((read_json(home, SEEN_TEXTS) or {}).get("entities", ())) or None
    if train is not None:
        seen_entities = evaluation.entity_prints(
            reader.annotated({"train": [train]}, None)["train"]
        )

    result = evaluation.evaluate(
        nlp, documents, track=reader.reporter.track, seen_entities=seen_entities, other=other
    )
    metrics = result.metrics
    known = labels_of(nlp)
    metrics["unknown_labels"] = [
        label
        for label, counts in metrics["ents_per_type"].items()
        if label not in known and not counts["predicted"]
    ]
    metrics["seen"] = count_seen(home, documents)
    if output is not None:
        all_colours = palette({*metrics["ents_per_type"], *(known & colours.keys())}, colours)
        write_report(result, output / "report.html", colours=all_colours, quotes=quotes)
        records = evaluation.label_records(metrics)
        write_csv(
            [records[0].keys(), *(record.values() for record in records)], output / "labels.csv"
        )
        with replacing(output / "metrics.json") as draft:
            draft.write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")
    if folder is not None and metrics["basis"] == "gold":
        record_for_card(folder, metrics)
    return result


def _by_rules(nlp: Language, rulers: list[str], texts: list[str]) -> list[Document]:
    with nlp.select_pipes(enable=rulers):
        return [
            Document(
                doc.text, [Entity(e.start_char, e.end_char, e.label_) for e in doc.ents], weak=True
            )
            for doc in nlp.pipe(texts)
        ]
