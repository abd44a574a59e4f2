"""Train from annotations, term lists and raw text, perhaps on top of an earlier model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spacy.language import Language

from nersmith.data.advice import advise
from nersmith.data.documents import Document, fingerprint
from nersmith.data.split import split
from nersmith.errors import NersmithError
from nersmith.evaluation.comparison import Comparison
from nersmith.files import protecting
from nersmith.formats.sources import ACCOUNT_SUFFIX
from nersmith.model.folder import BEST, TEACHER, load_pipeline
from nersmith.model.privacy import UNSAFE_BASE, may_leak
from nersmith.model.seen import Seen
from nersmith.model.sources import hash_sources
from nersmith.runtime.frozen import FROZEN_GRAPH
from nersmith.runtime.recognizer import Recognizer
from nersmith.runtime.streaming import Tagger
from nersmith.steps.annotate import read_glossary
from nersmith.steps.data import Data, Reader
from nersmith.steps.language import with_language
from nersmith.steps.reporter import Reporter
from nersmith.steps.sources import Sources
from nersmith.steps.teach import Taught, raw_texts, require_plain_text
from nersmith.steps.terms import TermsAlone, TermsBesideAnnotations
from nersmith.training.additions import Addition, for_training
from nersmith.training.component import TrainableRecognizer
from nersmith.training.finish import finish
from nersmith.training.folds import is_small
from nersmith.training.frozen.encoder import one_encoding
from nersmith.training.recipe import FROZEN, Recipe
from nersmith.training.run import fit
from nersmith.training.teaching import choose_texts, label_texts, mean_of, student_data
from nersmith.training.update import Base

_WORDS_FOR_TERMS = 150_000
_SAMPLE = 20  # training texts on which to show agreement, where there is no dev data


@dataclass(frozen=True)
class Trained:
    nlp: Language
    folder: Path
    train: Sequence[Document]
    results: list[Comparison]  # which its scores are of
    teacher: Path | None = None


def train(sources: Sources, output: Path, recipe: Recipe, reader: Reader) -> Trained:
    """Write `output`/model-best, and with raw text `output`/model-teacher."""
    with protecting(sources.inputs, [output / BEST]), one_encoding():
        job = Job(sources, output, recipe, reader)
        job.teach()
        return job.run(job.recipe, output / BEST)


class Job:
    """The data of one training, read and made ready."""

    def __init__(self, sources: Sources, output: Path, recipe: Recipe, reader: Reader) -> None:
        if sources.rules_first and not sources.terms:
            raise NersmithError("--rules-first goes with --terms. Name the term list.")
        if sources.teacher and not sources.texts:
            raise NersmithError("--teacher goes with --texts. Name the raw texts for it to label.")
        if not (sources.data or (sources.texts and (sources.terms or sources.teacher))):
            raise NersmithError("Name the annotations; or --texts, with --terms or --teacher.")
        self._sources, self._output, self._reader = sources, output, reader
        self._hashes = hash_sources(sources.inputs)
        self.additions: list[Addition] = []
        self._teacher: Path | None = None
        self._beside: TermsBesideAnnotations | None = None
        base = None if sources.base is None else Base(sources.base)
        if base and may_leak(base.tagger):
            reader.reporter.warn([UNSAFE_BASE])
        self.train, self.dev, self._test, plain = self._read()
        self.recipe = with_language(base.adapt(recipe) if base else recipe, self.train)
        self._seed = self.recipe.load()["system"]["seed"]
        self._is_from_terms = bool(sources.terms) and not self.train and not sources.teacher
        if self.train:
            self._hold_out()
        if sources.terms:
            self._add_terms(plain)
        if self.train and self.train[0].weak:
            self.recipe.require_ours("words that are only probably outside")
        if base:
            self.recipe = base.prepare(self.recipe, for_training(self.additions, self.train))
            self.additions.insert(0, base)

    def _read(self) -> tuple[list[Document], list[Document], list[Document], list[Data]]:
        """The annotated parts, and the plain texts among the data."""
        sources, reader = self._sources, self._reader
        account_file = self._output / f"spans{ACCOUNT_SUFFIX}"
        given = {"dev": sources.dev, "test": sources.test}
        inputs = {part: [data] for part, data in given.items() if data is not None}
        data, plain = [], []
        for one in sources.data:
            texts = self._as_plain(one) if sources.terms and not sources.texts else None
            data.append(one) if texts is None else plain.append(texts)
        inputs = ({"train": data} if data else {}) | inputs
        parts = reader.annotated(inputs, account_file) if inputs else {}
        return parts.get("train", []), parts.get("dev", []), parts.get("test", []), plain

    def _as_plain(self, data: Data) -> Data | None:
        """None if it is annotated. What a term list has labelled is labelled anew."""
        lenient = replace(
            self._reader.policy, rename={}, drop=frozenset(), unopened="keep", max_set_aside=100
        )
        documents = replace(self._reader, policy=lenient, reporter=Reporter()).annotated_if_so(
            data, None
        )
        if documents is None:
            return data
        return [item.text for item in documents] if all(item.weak for item in documents) else None

    def _hold_out(self) -> None:
        reporter = self._reader.reporter
        if not self.dev and is_small(self.train, self.recipe):
            reporter.note(
                "The corpus is small, so the model learns from all of it, and is tuned and scored "
                "by cross-validation."
            )
        elif not self.dev:
            result = split(self.train, {"dev": None}, self._seed)
            self.train, self.dev = result.parts["train"], result.parts["dev"]
            reporter.note(f"Set aside {len(self.dev):,} document(s) as dev data")
            reporter.warn(result.notes)
        is_apart = self.dev and self.dev != self.train
        reporter.warn(advise({"train": self.train} | ({"dev": self.dev} if is_apart else {})))

    def _add_terms(self, plain: list[Data]) -> None:
        sources, reader = self._sources, self._reader
        lang = self.recipe.load()["nlp"]["lang"]
        entries = read_glossary(sources.terms, lang, reader)
        arguments = entries, lang, self._output, reader.reporter, sources.rules_first
        if not self._is_from_terms:
            self._sources = replace(sources, texts=[*sources.texts, *plain])
            self._beside = TermsBesideAnnotations(*arguments)
            self.additions.append(self._beside)
            self._beside.fit_labels_to(self.train)
            return
        self.recipe.require_ours("words that are only probably outside")
        # An encoder's states of all the texts are held in memory.
        most = sources.raw_words if self.recipe.architecture == FROZEN else 2**62
        texts = raw_texts([*plain, *sources.texts], reader, self.dev + self._test, most, self._seed)
        self.additions.append(alone := TermsAlone(*arguments))
        self.train, sample = alone.label(texts)
        self.dev = self.dev or sample
        alone.try_without_some(self.train, self.recipe)

    def teach(self) -> None:
        """With raw text, have a teacher label it, and add that to the training data."""
        sources, reader = self._sources, self._reader
        if self._is_from_terms or not sources.texts:
            return
        self.recipe.require_ours("a teacher")
        teacher = Tagger.of(load_pipeline(sources.teacher)) if sources.teacher else None
        require_plain_text(teacher, self.train)
        others = [*self.train, *self.dev, *self._test]
        texts = raw_texts(sources.texts, reader, others, sources.raw_words, self._seed)
        if teacher is None:
            teacher = self._train_teacher()
        self._teacher = teacher.path
        self.additions.append(Taught(teacher.path))
        taught = label_texts(self._with_terms(teacher, texts), texts, reader.reporter.track)
        if not any(item.entities for item in taught):
            raise NersmithError("The teacher finds no entity in the raw text. Check --texts.")
        seen = Seen.read(teacher.path) or Seen()
        learnt = seen.train | {fingerprint(item.text) for item in self.train}
        unseen = [item for item in self.dev if fingerprint(item.text) not in learnt]
        self.train, held = student_data(self.train, taught, hold_out=not unseen)
        self.dev = unseen or held
        reader.reporter.note("Teaching the model")

    def _with_terms(self, teacher: Tagger, texts: list[str]) -> Tagger:
        """An accurate teacher of ours is joined by one that learns from the terms' matches."""
        first, *others = teacher.recognizers.values() or [None]
        if (
            not (self._beside and isinstance(first, TrainableRecognizer))
            or others
            or teacher.makes_docs
        ):
            return teacher
        if FROZEN_GRAPH not in Recognizer.to_files(first):
            return teacher
        # An encoder's states of all these texts are held in memory.
        matched = self._beside.labelled(choose_texts(texts, _WORDS_FOR_TERMS, self._seed)[0])
        if not any(item.entities for item in matched):
            return teacher
        self._reader.reporter.note(
            "Training a second teacher, on the terms' matches in the raw text"
        )
        log = self._reader.reporter.log
        second = fit(matched, (), self.recipe.for_teacher(), workplace=self._output, log=log)
        first.share_states()
        return mean_of(first, Tagger.of(second).recognizers["ner"])

    def _train_teacher(self) -> Tagger:
        folder, reporter = self._output / TEACHER, self._reader.reporter
        if self._sources.base:
            raise NersmithError(
                "With --base, raw text needs a --teacher. Train one with --config accurate."
            )
        with protecting((), [folder]):
            reporter.note("Training the accurate model, as the teacher")
            tagger = Tagger.of(self.run(self.recipe.for_teacher(), folder).nlp)
        tagger.path = folder
        reporter.note(
            f"The teacher is in {folder}. If this run is interrupted, go on from there by adding "
            f"--teacher {folder}"
        )
        return tagger

    def run(self, recipe: Recipe, target: Path) -> Trained:
        shown = self.dev or self.train[:: 1 + len(self.train) // _SAMPLE]
        training = for_training(self.additions, self.train)
        log = self._reader.reporter.log
        nlp = fit(training, shown, recipe, workplace=self._output, log=log)
        nlp, results = finish(
            nlp,
            self.train,
            self.dev or self.train,
            recipe,
            target,
            additions=self.additions,
            sources=self._hashes,
            track=self._reader.reporter.track,
        )
        return Trained(nlp, target, self.train, results, self._teacher)
