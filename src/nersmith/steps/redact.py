"""Hide the identifiers in texts. Nothing that this says or writes quotes a text."""

from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from nersmith.data.documents import fingerprint
from nersmith.errors import NersmithError
from nersmith.evaluation.leaks import measure_leaks
from nersmith.files import protecting
from nersmith.formats.texts import Text
from nersmith.prediction.columns import kept_fields
from nersmith.prediction.redacted import SUFFIXES, write_redacted
from nersmith.prediction.workers import in_batches
from nersmith.report.tables import write_csv
from nersmith.runtime.recall import MOST_OTHER_TEXT, THRESHOLDS, Choice, RecallTable, trials_needed
from nersmith.runtime.redaction import Redactor, scan
from nersmith.runtime.stages import CHARACTERS_AT_ONCE
from nersmith.runtime.streaming import Tagger
from nersmith.runtime.words import in_groups
from nersmith.steps.data import Data, Reader
from nersmith.steps.quiet import without_quotes


@dataclass
class Outcome:
    written: int = 0
    unread: list[int] = field(default_factory=list)  # the numbers of rows that were left out


def make_redactor(
    tagger: Tagger,
    reader: Reader,
    *,
    recall: float,
    mask: bool,
    labels: Collection[str],
    dev: Data | None,
) -> Redactor:
    table = None if dev is None else _measured(tagger, dev, reader)
    redactor = Redactor(tagger, recall=recall, mask=mask, labels=labels, table=table)
    reader.reporter.note(
        _about(redactor.choice) + " That is for all labels together." * bool(labels)
    )
    if not redactor.choice.is_supported:
        needed, choice = trials_needed(recall), redactor.choice
        remedy = (
            f"About {needed:,} distinct held-out identifiers would be enough: give them with --dev."
            if choice.identifiers < needed
            else "The model is too unsure of some identifiers: annotate more, or add patterns."
        )
        reader.reporter.warn(
            [
                f"That does not support a recall of {100 * recall:g}%, so the threshold errs "
                f"towards hiding. {remedy}"
            ]
        )
    elif redactor.choice.other_text > MOST_OTHER_TEXT:
        reader.reporter.warn(
            ["That hides much of the text. Annotate more, add patterns, or lower --recall."]
        )
    return redactor


def _about(choice: Choice) -> str:
    low, high = (f"{100 * bound:.2f}" for bound in choice.interval)
    return (
        f"On {choice.identifiers:,} held-out identifiers, this hid {100 * choice.recall:.2f}% "
        f"wholly (95% interval {low} to {high}), and {100 * choice.other_text:.2f}% of the other "
        "letters and digits."
    )


def _measured(tagger: Tagger, data: Data, reader: Reader) -> RecallTable:
    from nersmith.model.seen import Seen

    with without_quotes(reader) as quiet:
        documents = quiet.annotated({"dev": [data]}, None)["dev"]
    learnt = (Seen.read(tagger.path) or Seen()).train
    documents = [
        item for item in documents if not item.weak and fingerprint(item.text) not in learnt
    ]
    if not any(item.entities for item in documents):
        raise NersmithError("--dev needs annotated texts that the model has not learnt from.")
    groups = in_groups(documents, lambda item: len(item.text), CHARACTERS_AT_ONCE)
    return measure_leaks(
        (document, *found)
        for group in groups
        for document, found in zip(
            group, scan(tagger, [d.page for d in group], THRESHOLDS[-1]), strict=True
        )
    )[0]


def redacted_texts(
    redactor: Redactor, tagger: Tagger, data: Data, reader: Reader, processes: int, outcome: Outcome
) -> Generator[tuple[Text, str]]:
    """A row that cannot be read is only counted."""

    def readable(texts: Iterator[Text]) -> Iterator[Text]:
        for text in reader.reporter.track(texts, "Redacting"):
            if text.problem or len(text.text) > tagger.longest_text:
                outcome.unread.append(text.number)
            else:
                outcome.written += 1
                yield text

    with without_quotes(reader) as quiet:
        texts = readable(quiet.stream(data, with_boxes=tagger.needs_boxes))
        with closing(in_batches(redactor, texts, processes)) as batches:
            for batch, results in batches:
                yield from zip(batch, results, strict=True)


def redact(
    redactor: Redactor,
    tagger: Tagger,
    data: Data,
    output: Path,
    reader: Reader,
    *,
    processes: int,
    keep_names: bool,
    key: Path | None,
) -> Outcome:
    """`key` is where to write each number with its row's place and ids."""
    keep, is_folder = reader.options.required, output.suffix.lower() not in SUFFIXES
    if is_folder and output.suffix.lower() in (".txt", ".tsv", ".xlsx", ".json", ".html", ".spacy"):
        raise NersmithError(f"{output}: name a folder, or a file ending in {', '.join(SUFFIXES)}.")
    if (keep and is_folder) or (keep_names and not is_folder):
        raise NersmithError("--keep is for a table or JSON Lines, and --keep-names for a folder.")
    if key and (key.suffix.lower() != ".csv" or key.resolve().is_relative_to(output.resolve())):
        raise NersmithError("--key must name a .csv file apart from the output, which is shared.")
    outcome, origins = Outcome(), []

    def noting(results: Iterator[tuple[Text, str]]) -> Iterator[tuple[Text, str]]:
        for text, result in results:
            if key:
                origins.append(
                    {"number": text.number, "where": str(text.place)} | kept_fields(text, ())
                )
            yield text, result

    with protecting([data], [output, *filter(None, [key])]):
        with closing(redacted_texts(redactor, tagger, data, reader, processes, outcome)) as results:
            write_redacted(noting(results), output, keep, keep_names=keep_names)
        if key:
            names = list({name: None for row in origins for name in row})
            write_csv([names, *([row.get(name) for name in names] for row in origins)], key)
    return outcome
