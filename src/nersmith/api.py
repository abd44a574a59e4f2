"""The commands as functions. They print only if `verbose`, and raise `NersmithError`.

Data is a path, a DataFrame, or a list of spaCy's tuples, of records or of Docs. `**reading` takes
the commands' options for reading it, such as `encoding="cp1252"` or `rename={"Drug": "DRUG"}`.
"""

import logging
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nersmith.errors import NersmithError
from nersmith.evaluation.evaluate import Evaluation
from nersmith.keywords import naming_keywords, with_keywords
from nersmith.model.folder import BEST, load_pipeline, load_tagger
from nersmith.prediction.workers import Work, in_batches
from nersmith.prediction.writers import entity_rows
from nersmith.runtime.recall import DEFAULT_RECALL
from nersmith.runtime.streaming import Tagger
from nersmith.steps import evaluate as evaluate_step
from nersmith.steps.console import Console
from nersmith.steps.data import Data, Reader, make_reader
from nersmith.steps.language import language_of
from nersmith.steps.predict import texts_for
from nersmith.steps.reporter import Reporter
from nersmith.steps.sources import RAW_WORDS, Sources

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

type PathLike = str | os.PathLike[str]
type Model = Language | PathLike

_LOGGER = logging.getLogger("nersmith")
_LOGGER.addHandler(logging.NullHandler())


class _Logged(Reporter):
    def note(self, message: str) -> None:
        _LOGGER.info(with_keywords(message))

    def warn(self, messages: Iterable[str]) -> None:
        for message in messages:
            _LOGGER.warning(with_keywords(message))


@naming_keywords
def read(
    data: Data, *, lang: str | None = None, verbose: bool = False, **reading: Any
) -> list[Doc]:
    """Annotations in any supported format, checked and repaired, as Docs with `ents`."""
    from nersmith.data.docbin import annotated_doc
    from nersmith.runtime.tokenizer import blank

    documents = _reader(verbose, reading).annotated({"data": _several(data)}, None)["data"]
    lang = language_of(documents, lang)
    nlp = blank(lang or "en")
    return [annotated_doc(nlp, replace(document, lang=lang)) for document in documents]


@naming_keywords
def train(
    data: Data | None,
    output: PathLike,
    *,
    dev: Data | None = None,
    config: PathLike | None = None,
    terms: PathLike | Mapping[str, Iterable[str]] | None = None,
    rules_first: bool = False,
    texts: Data | None = None,
    teacher: Model | None = None,
    raw_words: int = RAW_WORDS,
    test: Data | None = None,
    base: Model | None = None,
    lang: str | None = None,
    seed: int | None = None,
    gpu_id: int = -1,
    overrides: Mapping[str, Any] | None = None,
    verbose: bool = False,
    **reading: Any,
) -> Language:
    """Write `output`/model-best, and return it loaded."""
    from nersmith.steps import summary
    from nersmith.steps import train as train_step
    from nersmith.training.recipe import make_recipe

    sources = Sources(
        data=_several(data),
        dev=_data(dev),
        test=_data(test),
        terms=_several(terms),
        rules_first=rules_first,
        texts=[] if texts is None else [_data(texts)],
        raw_words=raw_words,
        teacher=None if teacher is None else _folder(teacher),
        base=None if base is None else _folder(base),
        may_replace_base=not isinstance(base, str | os.PathLike),  # the caller still has it
    )
    recipe = make_recipe(os.fspath(config) if config else None, lang, seed, gpu_id, overrides or {})
    reader = _reader(verbose, reading)
    trained = train_step.train(sources, Path(output), recipe, reader)
    if verbose:
        summary.summarise(trained, reader.reporter)
    return load_pipeline(Path(output, BEST).resolve())


@naming_keywords
def evaluate(
    model: Model,
    data: Data,
    output: PathLike | None = None,
    *,
    compare: Model | None = None,
    train: Data | None = None,
    colors: Mapping[str, str] | None = None,
    quote_texts: bool = True,
    verbose: bool = False,
    **reading: Any,
) -> Evaluation:
    """The result has `metrics`, as in metrics.json, and `to_frame()`. Files need an `output`."""
    return evaluate_step.evaluate(
        _tagger(model),
        _data(data),
        None if output is None else Path(output),
        _reader(verbose, reading),
        for_card=isinstance(model, str | os.PathLike),
        train=_data(train),
        other=None if compare is None else _tagger(compare),
        colours=colors or {},
        quotes=quote_texts,
    )


@naming_keywords
def predict(model: Model, texts: Data, *, processes: int = 1, **reading: Any) -> Any:
    """A pandas DataFrame with a row for each entity, and an empty one for a text that has none."""
    from pandas import DataFrame

    tagger, reader = _tagger(model), _reader(False, reading)

    def sound(text: Any) -> Any:
        if text.problem:
            raise text.problem
        return text

    batches = in_batches(
        Work(tagger), map(sound, texts_for(tagger, _data(texts), reader)), processes
    )
    return DataFrame(entity_rows(batches, reader.options.required)).convert_dtypes()


@naming_keywords
def redact(
    model: Model,
    texts: Data,
    *,
    recall: float = DEFAULT_RECALL,
    mask: bool = False,
    labels: Collection[str] = (),
    dev: Data | None = None,
    processes: int = 1,
    verbose: bool = False,
    **reading: Any,
) -> Any:
    """A pandas DataFrame of `number` and the redacted `text`. `attrs` has the measured recall."""
    from pandas import DataFrame

    from nersmith.prediction.redacted import redacted_rows
    from nersmith.steps.redact import Outcome, make_redactor, redacted_texts

    tagger, reader, outcome = _tagger(model), _reader(verbose, reading), Outcome()
    redactor = make_redactor(
        tagger, reader, recall=recall, mask=mask, labels=labels, dev=_data(dev)
    )
    redacted = redacted_texts(redactor, tagger, _data(texts), reader, processes, outcome)
    frame = DataFrame(
        list(redacted_rows(redacted, reader.options.required)) or {"number": [], "text": []}
    )
    if outcome.unread:
        raise NersmithError(f"Text number {outcome.unread[0]} cannot be read. `predict` says why.")
    frame.attrs = redactor.choice._asdict()
    return frame


@naming_keywords
def package(
    model: Model, output: PathLike, *, name: str, version: str, public_text: bool = False
) -> Path:
    """Build the wheel, check it, and return its path. A loaded model is packaged as it is now."""
    from nersmith.packaging import wheel

    nlp = load_pipeline(os.fspath(model)) if isinstance(model, str | os.PathLike) else model
    built = wheel.package(nlp, Path(output), name=name, version=version, public_text=public_text)
    if built.earlier:
        _LOGGER.warning(wheel.about_earlier(built.wheel, built.earlier))
    return built.wheel


def _reader(verbose: bool, options: Mapping[str, Any]) -> Reader:
    return make_reader(Console() if verbose else _Logged(), **options)


def _data(data: Data) -> Data:
    return Path(data) if isinstance(data, str | os.PathLike) else data


def _several(data: Data | None) -> list[Data]:
    """A list of Path objects stands for several files. Any other list is the data itself."""
    if (
        isinstance(data, list | tuple)
        and data
        and all(isinstance(one, os.PathLike) for one in data)
    ):
        return list(map(Path, data))
    return [] if data is None else [_data(data)]


def _tagger(model: Model) -> Tagger:
    return (
        load_tagger(os.fspath(model)) if isinstance(model, str | os.PathLike) else Tagger.of(model)
    )


def _folder(model: Model) -> str:
    if isinstance(model, str | os.PathLike):
        return os.fspath(model)
    if model.path is None:
        raise NersmithError(
            "That model has never been saved. Save it with nlp.to_disk, and name that folder."
        )
    return str(model.path)
