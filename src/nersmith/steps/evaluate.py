"""Score a pipeline, and write the metrics and the report."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from nersmith.data.documents import Document, Entity
from nersmith.evaluation import evaluate as evaluation
from nersmith.evaluation.comparison import predict
from nersmith.files import discard, protecting, sha256, write_json
from nersmith.formats.sources import ACCOUNT_SUFFIX
from nersmith.model.scores import keep_scores
from nersmith.model.seen import Seen
from nersmith.report.drawing import palette
from nersmith.report.evaluation_page import write_report
from nersmith.report.tables import write_csv
from nersmith.runtime.streaming import Tagger
from nersmith.steps.data import Data, Reader
from nersmith.steps.quiet import without_quotes

REPORT, LABELS, METRICS = "report.html", "labels.csv", "metrics.json"


def evaluate(
    tagger: Tagger,
    data: Data,
    output: Path | None,
    reader: Reader,
    *,
    for_card: bool,
    train: Data | None = None,
    other: Tagger | None = None,
    colours: Mapping[str, str],
    quotes: bool = True,
) -> evaluation.Evaluation:
    """If `for_card`, the pipeline is as its folder has it, and that folder keeps the scores."""
    outputs = [output / name for name in (REPORT, LABELS, METRICS)] if output else []
    with protecting([data, train], outputs):
        account_file = output and output / f"test{ACCOUNT_SUFFIX}"
        if account_file and not quotes:
            discard(account_file)
        if any(
            getattr(part, "settings", None) and part.settings.nested
            for part in tagger.recognizers.values()
        ):
            reader = replace(reader, policy=replace(reader.policy, nested=True))
        seen = own = Seen.read(tagger.path)
        with without_quotes(reader, unless=quotes) as reader:
            documents = _read(tagger, data, reader, account_file if quotes else None)
            if train is not None:
                seen = Seen.of(reader.annotated({"train": [train]}, None)["train"], ())
                seen.include(own)
        result = evaluation.evaluate(
            tagger, documents, track=reader.reporter.track, seen=seen, other=other
        )
        metrics = result.metrics
        metrics["file_sha256"] = sha256(data) if isinstance(data, Path) and data.is_file() else None
        if output is not None:
            labels = {*metrics["ents_per_type"], *(tagger.labels & colours.keys())}
            write_report(result, output / REPORT, colours=palette(labels, colours), quotes=quotes)
            records = evaluation.label_records(metrics)
            write_csv([records[0].keys(), *(row.values() for row in records)], output / LABELS)
            write_json(output / METRICS, metrics)
    if for_card and own is not None:
        keep_scores(tagger, metrics)
    return result


def _read(tagger: Tagger, data: Data, reader: Reader, account_file: Path | None) -> list[Document]:
    """For a pipeline with rules, plain texts will do: the rules label them."""
    if not tagger.rulers:
        return reader.annotated({"test": [data]}, account_file)["test"]
    if documents := reader.annotated_if_so(data, account_file):
        return documents
    rules = tagger.without(tagger.components.keys() - tagger.rulers)
    return [
        Document(document.text, [Entity(*one[:3]) for one in found], weak=True)
        for document, found in predict(rules, map(Document, reader.texts(data)))
    ]
