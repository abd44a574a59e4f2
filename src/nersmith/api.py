"""The commands as functions. They print only if `verbose`, and raise `NersmithError`.

Data is a path, a DataFrame, or a list of spaCy's tuples, of records or of Docs. `**reading` takes
the commands' options for reading it, such as `encoding="cp1252"` or `rename={"Drug": "DRUG"}`.
"""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from nersmith.cli.console import Console
from nersmith.data.docbin import annotate
from nersmith.errors import NersmithError
from nersmith.evaluation.evaluate import Evaluation
from nersmith.model.folder import BEST, load_pipeline
from nersmith.packaging import wheel
from nersmith.prediction.workers import Work, tag_all
from nersmith.prediction.writers import entity_rows
from nersmith.runtime.streaming import Tagger
from nersmith.steps import evaluate as evaluate_step
from nersmith.steps import train as train_step
from nersmith.steps.data import Data, Reader, check_language, make_reader
from nersmith.steps.predict import texts_for
from nersmith.steps.reporter import Reporter
from nersmith.terms.labelling import blank
from nersmith.training.run import make_recipe

type PathLike = str | os.PathLike[str]
type Model = Language | PathLike

_LOGGER = logging.getLogger("nersmith")
_LOGGER.addHandler(logging.NullHandler())


class _Logged(Reporter):
    def note(self, message: str) -> None:
        _LOGGER.info(message)

    def warn(self, messages: Iterable[str]) -> None:
        for message in messages:
            _LOGGER.warning(message)


def read(data: Data, *, lang: str = "en", verbose: bool = False, **reading: Any) -> list[Doc]:
    """Annotations in any supported format, checked and repaired, as Docs with `ents`."""
    check_language(lang)
    nlp = blank(lang)
    documents = _reader(verbose, reading).annotated({"data": [_data(data)]}, None)["data"]
    return [annotate(nlp.make_doc(document.text), document) for document in documents]


def train(
    data: Data,
    output: PathLike,
    *,
    dev: Data | None = None,
    config: PathLike | None = None,
    terms: PathLike | Mapping[str, Iterable[str]] | None = None,
    rules_first: bool = False,
    base: Model | None = None,
    lang: str | None = None,
    seed: int | None = None,
    gpu_id: int = -1,
    overrides: Mapping[str, Any] | None = None,
    verbose: bool = False,
    **reading: Any,
) -> Language:
    """Write `output`/model-best, and return it loaded."""
    train_step.train(
        _data(data),
        Path(output),
        make_recipe(os.fspath(config) if config else None, lang, seed, gpu_id, overrides or {}),
        _reader(verbose, reading),
        dev=_data(dev),
        terms=[] if terms is None else [_data(terms)],
        rules_first=rules_first,
        base=None if base is None else _folder(base),
    )
    return load_pipeline(Path(output, BEST).resolve())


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
        _loaded(model),
        _data(data),
        None if output is None else Path(output),
        _reader(verbose, reading),
        folder=None if isinstance(model, Language) else Path(model),
        train=_data(train),
        other=None if compare is None else _loaded(compare),
        colours=colors or {},
        quotes=quote_texts,
    )


def predict(model: Model, texts: Data, *, processes: int = 1, **reading: Any) -> Any:
    """A pandas DataFrame with a row for each entity, and an empty one for a text that has none."""
    from pandas import DataFrame

    nlp, reader = _loaded(model), _reader(False, reading)

    def sound(text: Any) -> Any:
        if text.problem:
            raise text.problem
        return text

    batches = tag_all(
        Work(Tagger(nlp)), map(sound, texts_for(nlp, _data(texts), reader)), processes
    )
    return DataFrame(entity_rows(batches, reader.options.required)).convert_dtypes()


def package(model: Model, output: PathLike, *, name: str, version: str) -> Path:
    """Build the wheel, check it, and return its path. A loaded model is packaged as it is now."""
    return wheel.package(
        _loaded(model),
        Path(output),
        name=name,
        version=version,
        folder=None if isinstance(model, Language) else Path(model),
    )


def _reader(verbose: bool, options: Mapping[str, Any]) -> Reader:
    return make_reader(Console() if verbose else _Logged(), **options)


def _data(data: Data) -> Data:
    return Path(data) if isinstance(data, str | os.PathLike) else data


def _loaded(model: Model) -> Language:
    return model if isinstance(model, Language) else load_pipeline(os.fspath(model))


def _folder(model: Model) -> str:
    if not isinstance(model, Language):
        return os.fspath(model)
    if model.path is None:
        raise NersmithError(
            "The base has never been saved. Save it with nlp.to_disk, and name that folder."
        )
    return str(model.path)
