"""Label texts from term lists, and report on the terms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from nersmith.data.docbin import write_docbin
from nersmith.data.documents import Document
from nersmith.errors import NersmithError
from nersmith.files import protecting
from nersmith.report.tables import write_csv
from nersmith.steps.data import Data, Reader
from nersmith.steps.language import check_language
from nersmith.steps.reporter import Reporter
from nersmith.terms.glossary import Entry, make_glossary
from nersmith.terms.labelling import Labeller, stop_words

TERMS_REPORT = "terms.account.csv"


def annotate_file(
    data: Path, lists: Sequence[Path], output: Path, lang: str, reader: Reader
) -> int:
    """Return the number of texts."""
    if output.suffix != ".spacy":
        raise NersmithError(f"--output must name a .spacy file, not {output}.")
    report = output.with_suffix(f".{TERMS_REPORT}")
    with protecting([data, *lists], [output, report]):
        labeller = Labeller(read_glossary(lists, lang, reader), lang)
        texts = reader.texts(data)
        documents = annotate(texts, labeller, report, reader.reporter)
        write_docbin((replace(item, lang=lang) for item in documents), output)
    return len(texts)


def read_glossary(lists: Sequence[Data], lang: str, reader: Reader) -> list[Entry]:
    check_language(lang)
    terms = [term for data in lists for term in reader.terms(data)]
    entries = make_glossary(terms, stop_words(lang))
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
    report_patterns(labeller, reporter)
    write_terms_report(report, entries, unseen, "never seen in the texts", reporter)
    if not matches.total():
        raise NersmithError("No term occurs in the texts. Check the term list, and --column.")
    reporter.warn(
        f"No term of {label} occurs in the texts, so only the ruler can find it."
        for label in sorted(listed)
        if not matches[label]
    )


def report_patterns(labeller: Labeller, reporter: Reporter) -> None:
    rows = [
        [entry.text, entry.labels[0], f"{labeller.matches[index]:,}"]
        for index, entry in enumerate(labeller.entries)
        if entry.term.is_regex
    ]
    if rows:
        reporter.table([["Pattern", "Label", "Matches"], *rows])


def write_terms_report(
    path: Path, entries: Sequence[Entry], others: Iterable[Entry], problem: str, reporter: Reporter
) -> None:
    """List the terms under two labels, and the `others`, which have `problem`."""
    noted = [(entry, "under two labels") for entry in entries if len(entry.labels) > 1]
    noted += [(entry, problem) for entry in others]
    rows = [
        (", ".join(entry.labels), entry.text, note, str(entry.term.place)) for entry, note in noted
    ]
    write_csv([("label", "term", "problem", "where"), *rows], path)
    reporter.note(f"Terms that are {problem}, or under two labels, are listed in {path}")
