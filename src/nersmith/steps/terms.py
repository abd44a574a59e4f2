"""What term lists add to training: labels before it, and a ruler after it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from nersmith.data.documents import Document, fingerprint
from nersmith.data.split import draw
from nersmith.evaluation.comparison import predict
from nersmith.files import free_name
from nersmith.model.meta import HeldOutTerms, Provenance, record
from nersmith.report.tables import write_csv
from nersmith.runtime.names import ruler_name
from nersmith.runtime.streaming import Tagger
from nersmith.runtime.terms import TermMatcher
from nersmith.steps.annotate import TERMS_REPORT, annotate, write_terms_report
from nersmith.steps.reporter import Reporter
from nersmith.terms.contradictions import sift, with_matches
from nersmith.terms.discoveries import held_out_recall, mentions_of, suggest
from nersmith.terms.glossary import Entry, shipped_patterns
from nersmith.terms.labelling import Labeller
from nersmith.training.additions import Addition
from nersmith.training.recipe import Recipe
from nersmith.training.run import fit

SUGGESTIONS = "suggested-terms.csv"
_HELD_OUT_ONE_IN = 5
_SAMPLE = 50  # texts on which to show agreement during training


class _Terms(Addition):
    def __init__(
        self, entries: list[Entry], lang: str, output: Path, reporter: Reporter, rules_first: bool
    ) -> None:
        self._entries, self._lang, self._rules_first = entries, lang, rules_first
        self._output, self._reporter = output, reporter

    def _add_ruler(self, nlp: Language, entries: list[Entry]) -> None:
        """An earlier model's ruler moves to the end, and keeps its terms."""
        patterns = shipped_patterns(entries)
        for name, component in nlp.pipeline:
            if isinstance(component, TermMatcher):
                patterns += component.patterns
                nlp.remove_pipe(name)
        if patterns:
            name = "term_ruler" if "entity_ruler" in nlp.component_names else "entity_ruler"
            settings = {"overwrite_ents": self._rules_first}
            ruler: Any = nlp.add_pipe(ruler_name("nersmith"), name, config=settings)
            ruler.add_patterns(patterns)

    def report(self, nlp: Language, train: Sequence[Document]) -> None:
        documents = list({id(item.text): item for item in train}.values())
        tracked = self._reporter.track(documents, "Looking for new terms")
        rows = [
            (
                item.labels.most_common(1)[0][0], item.term, item.labels.total(),
                round(item.expected_right / item.labels.total(), 2), item.example,
            )
            for item in suggest(Tagger.of(nlp), tracked, self._entries)
        ]  # fmt: skip
        path = free_name(self._output / SUGGESTIONS)
        write_csv([("label", "term", "count", "score", "example"), *rows], path)
        self._reporter.note(
            f"{len(rows):,} entities that are not in the list are in {path}. Delete the wrong "
            "rows, and pass it with one more --terms."
        )


class TermsAlone(_Terms):
    _held_out: HeldOutTerms | None = None

    def label(self, texts: list[str]) -> tuple[list[Document], list[Document]]:
        """All of them, and a sample."""
        self._labeller = Labeller(self._entries, self._lang)
        report = self._output / TERMS_REPORT
        documents = list(annotate(texts, self._labeller, report, self._reporter))
        return documents, documents[:: 1 + len(documents) // _SAMPLE]

    def try_without_some(self, documents: Sequence[Document], recipe: Recipe) -> None:
        """Train a trial model without a fifth of the texts, and of the terms that occur."""
        occurring = [self._entries[index] for index in self._labeller.matches]
        occurring.sort(key=lambda entry: draw(0, fingerprint(entry.text)))
        documents = sorted(documents, key=lambda item: draw(0, fingerprint(item.text)))
        terms, texts = len(occurring) // _HELD_OUT_ONE_IN, len(documents) // _HELD_OUT_ONE_IN
        wanted = mentions_of(occurring[:terms], documents[:texts])
        if not any(wanted):
            self._reporter.note("There are too few matches to measure recall on held-out terms")
            return
        self._reporter.note(f"Training a trial model without {terms:,} of the terms")
        labeller = Labeller(occurring[terms:], self._lang)
        partly = [labeller.label(document.text) for document in documents[texts:]]
        trial = Tagger.of(fit(partly, (), recipe, workplace=self._output))
        self._held_out = held_out_recall(trial, documents[:texts], wanted)

    def add_to(self, nlp: Language, train: Sequence[Document], dev: Sequence[Document]) -> Language:
        record(nlp.meta, held_out_terms=self._held_out)
        self._add_ruler(nlp, self._entries)
        return nlp


class TermsBesideAnnotations(_Terms):
    """A label that only the terms have is learnt from their matches."""

    _new: Sequence[Entry] = ()
    _contradicted: Sequence[Entry] = ()

    def fit_labels_to(self, train: Sequence[Document]) -> None:
        annotated = {entity.label for item in train for entity in item.entities}
        spellings = {label.casefold(): label for label in annotated}
        for entry in self._entries:
            entry.labels = [
                label if label in annotated else spellings.get(label.casefold(), label)
                for label in entry.labels
            ]
            entry.term = entry.term._replace(label=entry.labels[0])
        self._new = [entry for entry in self._entries if annotated.isdisjoint(entry.labels)]
        if self._new:
            self._reporter.note(f"Only the terms have the label(s) {', '.join(self._new_labels)}")

    @property
    def _new_labels(self) -> list[str]:
        return sorted({label for entry in self._new for label in entry.labels})

    def labelled(self, texts: list[str]) -> list[Document]:
        """By the terms alone."""
        return list(map(Labeller(self._entries, self._lang).label, texts))

    def for_training(self, documents: Sequence[Document]) -> Sequence[Document]:
        if not self._new:
            return documents
        return with_matches(documents, Labeller(list(self._new), self._lang))

    def add_to(self, nlp: Language, train: Sequence[Document], dev: Sequence[Document]) -> Language:
        clear = [entry for entry in self._entries if len(entry.labels) == 1]
        annotated = self.for_training([item for item in train if not item.soft_labels])
        tagged = list(predict(Tagger.of(nlp), self.for_training(dev)))
        kept, self._contradicted = sift(clear, self._lang, annotated, tagged, self._rules_first)
        optional = {*Provenance.of(nlp.meta).optional_labels, *self._new_labels}
        record(nlp.meta, optional_labels=sorted(optional))
        self._add_ruler(nlp, kept)
        return nlp

    def report(self, nlp: Language, train: Sequence[Document]) -> None:
        if self._contradicted:
            examples = ", ".join(entry.text for entry in self._contradicted[:5])
            self._reporter.warn(
                [
                    f"The annotations contradict {len(self._contradicted):,} term(s), which are "
                    f"left out of the ruler: {examples}"
                ]
            )
        path, problem = self._output / TERMS_REPORT, "contradicted by the annotations"
        write_terms_report(path, self._entries, self._contradicted, problem, self._reporter)
        super().report(nlp, train)
