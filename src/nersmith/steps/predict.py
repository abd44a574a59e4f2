"""Tag texts into a file. A bad row is set aside, and the run goes on."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from nersmith.errors import NersmithError
from nersmith.files import discard, protecting, replacing
from nersmith.formats.texts import Text
from nersmith.model.folder import load_pipeline, load_tagger
from nersmith.prediction import writers
from nersmith.prediction.workers import Work, in_batches
from nersmith.runtime.streaming import Tagger
from nersmith.steps.data import Data, Reader

SUFFIXES = (".jsonl", ".csv", ".parquet", ".spacy", ".html")


@dataclass
class Tally:
    """Passes the good texts on, and writes the others to `rejects` as JSON Lines."""

    rejects: IO[str]
    longest: int
    tagged: int = 0
    rejected: int = 0
    first_problem: str = field(default="")

    def sift(self, texts: Iterable[Text]) -> Iterator[Text]:
        for text in texts:
            if len(text.text) > self.longest and not text.problem:
                text.problem = text.place.error(f"this pipeline takes {self.longest:,} characters.")
            if text.problem is None:
                self.tagged += 1
                yield text
                continue
            self.rejected += 1
            self.first_problem = self.first_problem or str(text.problem)
            row = writers.kept_fields(text, ()) | {"problem": str(text.problem), "input": text.text}
            self.rejects.write(json.dumps(row, default=str) + "\n")


def load_for_tagging(
    model: str, threshold: float | None, gpu_id: int, *, with_spacy: bool = False
) -> Tagger:
    if gpu_id >= 0:
        from nersmith.training.device import select_device

        select_device(gpu_id)
    tagger = Tagger.of(load_pipeline(model)) if with_spacy or gpu_id >= 0 else load_tagger(model)
    if threshold is not None:
        if not tagger.recognizers:
            raise NersmithError("This pipeline gives no scores. Leave out --threshold.")
        for recognizer in tagger.recognizers.values():
            recognizer.threshold = threshold
    return tagger


def rejects_file(output: Path) -> Path:
    """Outputs that differ only in their endings each have their own."""
    stem = output.stem if output.suffix.lower() == ".jsonl" else output.name
    return output.with_name(f"{stem}.rejects.jsonl")


def predict(
    tagger: Tagger,
    data: Data,
    output: Path | tuple[IO[str], IO[str]],
    reader: Reader,
    *,
    processes: int,
    least_sure: int | None,
    colours: Mapping[str, str],
) -> Tally:
    """`output` is a file, or the streams for JSON Lines and for rejects."""
    suffix = output.suffix.lower() if isinstance(output, Path) else ".jsonl"
    keep = reader.options.required
    if suffix not in SUFFIXES:
        raise NersmithError(f"{output}: the output's name must end in {', '.join(SUFFIXES)}.")
    if least_sure and (suffix != ".jsonl" or not tagger.recognizers):
        raise NersmithError("--least-sure needs a .jsonl output, and a model that gives scores.")
    if keep and suffix in (".spacy", ".html"):
        raise NersmithError(f"A {suffix} file has no columns. Leave out --keep, or write .jsonl.")
    work = Work(tagger, wants_docs=suffix == ".spacy", wants_doubts=bool(least_sure))
    with ExitStack() as stack:

        def opened(path: Path) -> IO[str]:
            return stack.enter_context(
                stack.enter_context(replacing(path)).open("w", encoding="utf-8")
            )

        if isinstance(output, Path):
            stack.enter_context(protecting([data], [output, rejects_file(output)]))
        tally = Tally(
            opened(rejects_file(output)) if isinstance(output, Path) else output[1],
            tagger.longest_text,
        )
        texts = tally.sift(reader.reporter.track(texts_for(tagger, data, reader), "Tagging"))
        batches = stack.enter_context(closing(in_batches(work, texts, processes)))
        if not isinstance(output, Path) or suffix == ".jsonl":
            file = opened(output) if isinstance(output, Path) else output[0]
            if least_sure:
                writers.write_least_sure(batches, file, keep, least_sure)
            else:
                writers.write_lines(batches, file, keep)
        elif suffix == ".csv":
            writers.write_table(batches, output, keep)
        elif suffix == ".parquet":
            writers.write_parquet(batches, output, keep, typed=str(data).endswith(".parquet"))
        elif suffix == ".spacy":
            writers.write_docs(batches, output)
        else:
            writers.write_html(batches, output, colours, tagger.labels)
    if isinstance(output, Path) and not tally.rejected:
        discard(rejects_file(output))
    return tally


def texts_for(tagger: Tagger, data: Data, reader: Reader) -> Iterator[Text]:
    return reader.stream(data, with_boxes=tagger.needs_boxes)
