"""What term lists add to training: labels before it, and a ruler after it."""

from pathlib import Path
from typing import Any

from spacy.language import Language

from nersmith.data.documents import Document, fingerprint
from nersmith.data.split import draw
from nersmith.model.folder import META_KEY
from nersmith.report.tables import write_csv
from nersmith.runtime.registry import ruler_name
from nersmith.runtime.ruler import TermRuler
from nersmith.steps.annotate import TERMS_REPORT, annotate, write_terms_report
from nersmith.steps.reporter import Reporter
from nersmith.terms.contradictions import sift, with_matches
from nersmith.terms.discoveries import held_out_recall, mentions_of, suggest
from nersmith.terms.glossary import Entry, shipped_patterns
from nersmith.terms.labelling import Labeller, blank
from nersmith.training.run import Recipe, train_for_a_trial

SUGGESTIONS = "suggested-terms.csv"
_HELD_OUT_ONE_IN = 5
_SAMPLE = 50  # texts on which to show agreement during training


class TermsAlone:
    def __init__(
        self, entries: list[Entry], texts: list[str], lang: str, output: Path, reporter: Reporter
    ) -> None:
        self._entries, self._output, self._reporter = entries, output, reporter
        self._labeller = Labeller(entries, blank(lang))
        self.documents = list(annotate(texts, self._labeller, output / TERMS_REPORT, reporter))
        self._held_out: dict[str, Any] = {}

    def sample(self) -> list[Document]:
        return self.documents[:: 1 + len(self.documents) // _SAMPLE]

    def try_without_some(self, recipe: Recipe) -> None:
        """Train a trial model without a fifth of the texts, and of the terms that occur."""
        occurring = [self._entries[index] for index in self._labeller.matches]
        occurring.sort(key=lambda entry: draw(0, fingerprint(entry.text)))
        documents = sorted(self.documents, key=lambda item: draw(0, fingerprint(item.text)))
        terms, texts = len(occurring) // _HELD_OUT_ONE_IN, len(documents) // _HELD_OUT_ONE_IN
        wanted = mentions_of(occurring[:terms], documents[:texts])
        if not any(wanted):
            self._reporter.note("There are too few matches to measure recall on held-out terms")
            return
        self._reporter.note(f"Training a trial model without {terms:,} of the terms")
        labeller = Labeller(occurring[terms:], self._labeller.nlp)
        partly = [labeller.label(document.text) for document in documents[texts:]]
        nlp = train_for_a_trial({"train": partly, "dev": partly[:1]}, recipe)
        self._held_out = {"held_out_terms": held_out_recall(nlp, documents[:texts], wanted)}

    def add_to(self, nlp: Language, *, rules_first: bool) -> None:
        nlp.meta[META_KEY] |= self._held_out
        _add_ruler(nlp, self._entries, rules_first)
        _write_suggestions(nlp, self.documents, self._entries, self._output, self._reporter)


class TermsBesideAnnotations:
    """A label that only the terms have is learnt from their matches."""

    def __init__(
        self,
        entries: list[Entry],
        parts: dict[str, list[Document]],
        lang: str,
        output: Path,
        reporter: Reporter,
    ) -> None:
        self._entries, self._parts, self._output, self._reporter = entries, parts, output, reporter
        annotated = {entity.label for item in parts["train"] for entity in item.entities}
        spellings = {label.casefold(): label for label in annotated}
        for entry in entries:
            entry.labels = [
                label if label in annotated else spellings.get(label.casefold(), label)
                for label in entry.labels
            ]
            entry.term = entry.term._replace(label=entry.labels[0])
        new = [entry for entry in entries if annotated.isdisjoint(entry.labels)]
        self._new_labels = sorted({label for entry in new for label in entry.labels})
        if new:
            reporter.note(f"Only the terms have the label(s) {', '.join(self._new_labels)}")
            with_matches([*parts["train"], *parts["dev"]], Labeller(new, blank(lang)))

    def add_to(self, nlp: Language, *, rules_first: bool) -> None:
        clear = [entry for entry in self._entries if len(entry.labels) == 1]
        kept, contradicted = sift(clear, nlp, self._parts["train"], self._parts["dev"], rules_first)
        if contradicted:
            examples = ", ".join(entry.text for entry in contradicted[:5])
            self._reporter.warn(
                [
                    f"The annotations contradict {len(contradicted):,} term(s), which are left "
                    f"out of the ruler: {examples}"
                ]
            )
        problem = "contradicted by the annotations"
        write_terms_report(
            self._output / TERMS_REPORT, self._entries, contradicted, problem, self._reporter
        )
        made = nlp.meta[META_KEY]
        made["optional_labels"] = sorted({*made.get("optional_labels", ()), *self._new_labels})
        _add_ruler(nlp, kept, rules_first)
        _write_suggestions(nlp, self._parts["train"], self._entries, self._output, self._reporter)


def _add_ruler(nlp: Language, entries: list[Entry], rules_first: bool) -> None:
    """An earlier model's ruler moves to the end, and keeps its terms."""
    patterns = shipped_patterns(entries)
    for name, component in nlp.pipeline:
        if isinstance(component, TermRuler):
            patterns += component.patterns
            nlp.remove_pipe(name)
    if patterns:
        name = "term_ruler" if "entity_ruler" in nlp.component_names else "entity_ruler"
        ruler: Any = nlp.add_pipe(
            ruler_name("nersmith"), name, config={"overwrite_ents": rules_first}
        )
        ruler.add_patterns(patterns)


def _write_suggestions(
    nlp: Language, documents: list[Document], entries: list[Entry], output: Path, reporter: Reporter
) -> None:
    suggestions = suggest(nlp, reporter.track(documents, "Looking for new terms"), entries)
    rows = [
        (
            item.labels.most_common(1)[0][0], item.term, item.labels.total(),
            round(item.expected_right / item.labels.total(), 2), item.example,
        )
        for item in suggestions
    ]  # fmt: skip
    write_csv([("label", "term", "count", "score", "example"), *rows], output / SUGGESTIONS)
    reporter.note(
        f"{len(rows):,} entities that are not in the list are in {output / SUGGESTIONS}. Delete "
        "the wrong rows, and pass it with one more --terms."
    )
