"""The model card that travels in a wheel."""

import re
from typing import Any

from nersmith.model.meta import Basis, Provenance
from nersmith.report.remarks import about_basis, about_training
from nersmith.report.tables import Rows, score_rows

_USE = """```python
import spacy

nlp = spacy.load("{package}")
for entity in nlp("Your text here.").ents:
    print(entity.text, entity.label_)
```

For many texts, `tag` is faster, since it makes no Doc:

```python
from {package} import tag

for entities in tag(["One text.", "Another text."]):
    print(entities)
```"""
_USE_WITH_BOXES = """```python
import spacy
from {package} import page

nlp = spacy.load("{package}")
words, boxes = ["Total", "4.20"], [[60, 700, 150, 720], [480, 700, 540, 720]]
for entity in nlp(page(nlp, words, boxes, size=(600, 800))).ents:
    print(entity.text, entity.label_, entity._.box)
```"""
_UPDATED = "It builds on an earlier model. The scores and facts here are those of the update."
_PRIVATE = (
    "The package holds no training text. Its network read every digit as 0, and learnt no part of "
    "a word's spelling unless three different words in three texts had it."
)
_NOT_PRIVATE = (
    "The package holds no training text, but its weights were learnt from that text, and may "
    "reveal words that were in it."
)
_TERMS = "This package contains the term list, as plain text that anyone who has it can read."


def model_card(
    package: str, meta: dict[str, Any], *, has_terms: bool, needs_boxes: bool, private: bool
) -> str:
    labels = sorted({label for listed in meta["labels"].values() for label in listed})
    made = Provenance.of(meta)
    sections = [
        f"# {_plain(package)} {meta['version']}",
        "A spaCy pipeline that finds named entities, trained with nersmith.",
        "## Labels",
        "\n".join(f"- {_plain(label)}" for label in labels),
        "## Use",
        (_USE_WITH_BOXES if needs_boxes else _USE).format(package=package),
    ]
    if scored := made.scored_on:
        is_test = scored.part == "test" and made.basis is Basis.GOLD
        sections += [
            "## Scores",
            f"Exact match, on the test data ({scored.documents:,} documents) with the SHA-256 "
            f"{scored.sha256}. The model has seen none of them."
            if is_test
            else about_basis(made),
        ]
        if made.basis.is_accuracy:
            sections.append(_table(score_rows(meta["performance"], made.basis)))
        else:
            sections[-1] = "Its accuracy has not been measured: no annotated text was new to it."
    sections += about_training(made)
    if made.data:
        facts = [["What", "Value"], ["Seed", str(made.seed)]]
        for part, data in made.data.items():
            facts.append([f"{part} data", f"{data.documents:,} documents, SHA-256 {data.sha256}"])
        facts += [list(pair) for pair in made.versions.items()]
        sections += ["## Training", *[_UPDATED] * made.updated, _table(facts)]
    if has_terms:
        sections += ["## Term list", _TERMS]
    sections += [
        "## Limits",
        "Expect lower scores on text unlike the training data. Negated mentions are tagged like "
        f"any other. {_PRIVATE if private else _NOT_PRIVATE}",
    ]
    return "\n\n".join(sections) + "\n"


def _table(rows: Rows) -> str:
    header, *body = ([_plain(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])


def _plain(text: str) -> str:
    """Keep Markdown from taking a label for markup. An underscore within a word is none."""
    return re.sub(r"[\\`*\[\]<>|&#~]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
