"""The names that the configs use. spaCy imports this module through an entry point."""

from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from spacy.language import Language
from spacy.util import registry

from nersmith.errors import NersmithError
from nersmith.runtime import registry as runtime_registry
from nersmith.runtime.component import FACTORY_META
from nersmith.runtime.names import factory_name
from nersmith.runtime.settings import OVERRIDABLE
from nersmith.training import schedule
from nersmith.training.bilstm.network import Architecture, FrozenArchitecture
from nersmith.training.component import TrainableRecognizer
from nersmith.training.corpora import CorpusReader, corpus_at
from nersmith.training.progress import Progress
from nersmith.training.recipe import BILSTM, FROZEN, TRANSFORMER
from nersmith.training.refusals import as_config_error
from nersmith.training.targets import Source
from nersmith.training.transformer.settings import TransformerSettings

FACTORY = factory_name(runtime_registry.OWNER)


@Language.factory(
    FACTORY,
    default_config={"model": {"@architectures": BILSTM}, **dict.fromkeys(OVERRIDABLE)},
    **FACTORY_META,
)
def make_recognizer(
    nlp: Language,
    name: str,
    model: Any,
    document_pass: bool | None,
    threshold: float | None,
    muted: list[str] | None,
) -> TrainableRecognizer:
    """What is null, the finishing step decides on held-out data."""
    return TrainableRecognizer(
        nlp, name, model=model, document_pass=document_pass, threshold=threshold, muted=muted
    )


for registered, kind in {
    BILSTM: Architecture,
    FROZEN: FrozenArchitecture,
    TRANSFORMER: TransformerSettings,
}.items():
    registry.architectures.register(registered, func=as_config_error()(kind))


@registry.readers("nersmith.Corpus.v1")
@as_config_error()
def make_corpus(path: str | Path | None, passage_words: int = 0) -> CorpusReader:
    _require_at_least(0, passage_words=passage_words)
    return CorpusReader(_required(path), passage_words=passage_words)


@registry.misc("nersmith.batch_words.v1")
@as_config_error()
def size_batches(path: str | Path | None, batches_per_pass: int, least: int, most: int) -> int:
    _require_at_least(1, batches_per_pass=batches_per_pass, least=least, most=most)
    words = _count_words(path)
    return schedule.batch_words(words, batches_per_pass=batches_per_pass, least=least, most=most)


@registry.misc("nersmith.steps.v1")
@as_config_error()
def size_steps(
    path: str | Path | None, batch_words: int, passes: float, least: int, most: int
) -> int:
    _require_at_least(1, batch_words=batch_words, least=least, most=most)
    words = _count_words(path)
    if Source.of(corpus_at(_required(path)).documents) is Source.TEACHER:
        passes *= 2  # a teacher's probabilities take longer to learn, and are hard to overfit
    return schedule.total_steps(words, batch=batch_words, passes=passes, least=least, most=most)


@registry.misc("nersmith.eval_frequency.v1")
@as_config_error()
def space_evaluations(
    path: str | Path | None, steps: int, dev_words: int, least: int, most: int
) -> int:
    """As many evaluations as read `dev_words` in all."""
    _require_at_least(1, max_steps=steps, least=least, most=most)
    evaluations = min(most, max(least, dev_words // _count_words(path)))
    return schedule.evaluation_interval(steps, evaluations=evaluations)


@registry.callbacks("nersmith.warm_up_and_decay.v1")
@as_config_error()
def make_rate_schedule(steps: int, warm_up: float) -> Callable[[Language, dict[str, int]], None]:
    """A callback, since spaCy cannot resume training if [training.optimizer] holds a variable."""
    _require_at_least(1, max_steps=steps)
    if not 0 <= warm_up <= 1:
        raise NersmithError(f"warm_up must be from 0 to 1, not {warm_up}.")

    def scale_rate(nlp: Language, position: dict[str, int]) -> None:
        share = schedule.warm_up_and_decay(position["step"], steps=steps, warm_up=warm_up)
        for _, component in nlp.pipeline:
            if isinstance(component, TrainableRecognizer):
                component.rate_share, component.is_idle = share, position["step"] == 0

    return scale_rate


@registry.loggers("nersmith.Progress.v1")
def make_logger(steps: int, patience: int) -> Callable[..., Any]:
    def set_up(nlp: Language, stdout: IO[str], stderr: IO[str]) -> tuple[Callable, Callable]:
        progress = Progress(stdout, nlp.meta, steps=steps, stops_early=patience > 0)
        return progress.log_step, stdout.flush

    return set_up


def _required(path: str | Path | None) -> Path:
    if path is None:
        raise NersmithError("Name the corpora with --paths.train and --paths.dev.")
    return Path(path)


def _count_words(path: str | Path | None) -> int:
    if not (words := corpus_at(_required(path)).word_count):
        raise NersmithError(f"{path} holds no text. Make it again with `nersmith convert`.")
    return words


def _require_at_least(least: int, /, **settings: int) -> None:
    for name, value in settings.items():
        if value < least:
            raise NersmithError(f"{name} must be at least {least}, not {value}.")
