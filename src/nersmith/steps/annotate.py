"""Label texts from term lists, and report on the terms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from nersmith.data.documents import Document
from nersmith.errors import NersmithError
from nersmith.formats.term_lists import read_terms
from nersmith.report.tables import write_csv
from nersmith.steps.data import Data, Reader, check_language
from nersmith.steps.reporter import Reporter
from nersmith.terms.glossary import Entry, make_glossary
from nersmith.terms.labelling import Labeller, blank

TERMS_REPORT = "terms.account.csv"


def read_glossary(lists: Sequence[Data], lang: str, reader: Reader) -> list[Entry]:
    check_language(lang)
    terms = [term for data in lists for term in read_terms(data, reader.options.reading.encoding)]
    entries = make_glossary(terms, blank(lang).Defaults.stop_words)
    if disputed := [entry for entry in entries if len(entry.labels) > 1]:
        examples = "; ".join(f"{item.text} ({', '.join(item.labels)})" for item in disputed[:5])
        reader.reporter.warn(
            [f"{len(disputed):,} term(s) are under two labels; the model decides: {examples}"]
        )
    return entries


def annotate(
    texts: list[str], labeller: Labeller, report: Path, reporter: Reporter
) -> Iterator[Document]:
    """The report is written once all the documents have been taken."""
    yield from map(labeller.label, reporter.track(texts, "Matching"))
    entries, unseen = labeller.entries, labeller.never_seen()
    listed, missing = (Counter(entry.labels[0] for entry in group) for group in (entries, unseen))
    matches: Counter[str] = Counter()
    for index, count in labeller.matches.items():
        matches[entries[index].labels[0]] += count * (len(entries[index].labels) == 1)
    rows = [
        [label, *(f"{n[label]:,}" for n in (listed, missing, matches))] for label in sorted(listed)
    ]
    reporter.table([["Label", "Terms", "Never seen", "Matches"], *rows])
    write_terms_report(report, entries, unseen, "never seen in the texts", reporter)
    if not matches.total():
        raise NersmithError("No term occurs in the texts. Check the term list, and --column.")
    reporter.warn(
        f"No term of {label} occurs in the texts, so only the ruler can find it."
        for label in sorted(listed)
        if not matches[label]
    )


def write_terms_report(
    path: Path, entries: list[Entry], others: Iterable[Entry], problem: str, reporter: Reporter
) -> None:
    """List the terms under two labels, and the `others`, which have `problem`."""
    noted = [(entry, "under two labels") for entry in entries if len(entry.labels) > 1]
    noted += [(entry, problem) for entry in others]
    rows = [
        (", ".join(entry.labels), entry.text, note, str(entry.term.place)) for entry, note in noted
    ]
    write_csv([("label", "term", "problem", "where"), *rows], path)
    reporter.note(f"Terms that are {problem}, or under two labels, are listed in {path}")
