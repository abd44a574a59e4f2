"""The model card that travels in a wheel."""

import re
from typing import Any

from nersmith.report.remarks import AGREEMENT, about_held_out_terms
from nersmith.report.tables import Rows, score_rows

_USE = """```python
import spacy

nlp = spacy.load("{package}")
for entity in nlp("Your text here.").ents:
    print(entity.text, entity.label_)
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
_TERMS = "This package contains the term list, as plain text that anyone who has it can read."


def model_card(package: str, meta: dict[str, Any], *, has_terms: bool, needs_boxes: bool) -> str:
    labels = sorted({label for listed in meta["labels"].values() for label in listed})
    made = meta.get("nersmith", {})
    sections = [
        f"# {_plain(package)} {meta['version']}",
        "A spaCy pipeline that finds named entities, trained with nersmith.",
        "## Labels",
        "\n".join(f"- {_plain(label)}" for label in labels),
        "## Use",
        (_USE_WITH_BOXES if needs_boxes else _USE).format(package=package),
    ]
    if "scored_on" in made:
        sections += [
            "## Scores",
            AGREEMENT
            if made["scored_on"]["part"] == "dev" and made["basis"] == "agreement"
            else _basis(made["scored_on"]),
            _table(score_rows(meta["performance"])),
        ]
    if "held_out_terms" in made:
        sections.append(about_held_out_terms(made["held_out_terms"]))
    if "data" in made:
        facts = [["What", "Value"], ["Seed", str(made["seed"])]]
        for part, data in made["data"].items():
            facts.append(
                [f"{part} data", f"{data['documents']:,} documents, SHA-256 {data['sha256']}"]
            )
        facts += [list(pair) for pair in made["versions"].items()]
        sections += ["## Training", *[_UPDATED] * made.get("updated", False), _table(facts)]
    if has_terms:
        sections += ["## Term list", _TERMS]
    sections += [
        "## Limits",
        "Expect lower scores on text unlike the training data. Negated mentions are tagged like "
        "any other. The package holds no training text, but its weights were learnt from that "
        "text and can reveal whether a guessed word was in it.",
    ]
    return "\n\n".join(sections) + "\n"


def _basis(scored_on: dict[str, Any]) -> str:
    basis = f"Exact match, on the {scored_on['part']} data ({scored_on['documents']:,} documents)."
    if scored_on["part"] == "dev":
        return f"{basis} The model was chosen on this data, so the scores are somewhat optimistic."
    if scored_on["seen"]:
        return f"{basis} Of those, {scored_on['seen']:,} are also in the train or dev data."
    return basis


def _table(rows: Rows) -> str:
    header, *body = ([_plain(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])


def _plain(text: str) -> str:
    """Keep Markdown from taking a label for markup. An underscore within a word is none."""
    return re.sub(r"[\\`*\[\]<>|&#~]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
