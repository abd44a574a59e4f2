"""The model card that travels in a wheel."""

import re
from typing import Any

from nersmith.report.tables import Rows, score_rows


def model_card(package: str, meta: dict[str, Any]) -> str:
    labels = sorted({label for listed in meta["labels"].values() for label in listed})
    made = meta.get("nersmith", {})
    sections = [
        f"# {_plain(package)} {meta['version']}",
        "A spaCy pipeline that finds named entities, trained with nersmith.",
        "## Labels",
        "\n".join(f"- {_plain(label)}" for label in labels),
        "## Use",
        "```python\n"
        "import spacy\n\n"
        f'nlp = spacy.load("{package}")\n'
        'for entity in nlp("Your text here.").ents:\n'
        "    print(entity.text, entity.label_)\n"
        "```",
    ]
    if "scored_on" in made:
        sections += [
            "## Scores",
            _basis(made["scored_on"]),
            _table(score_rows(meta["performance"])),
        ]
    if "data" in made:
        facts = [["What", "Value"], ["Seed", str(made["seed"])]]
        for part, data in made["data"].items():
            facts.append(
                [f"{part} data", f"{data['documents']:,} documents, SHA-256 {data['sha256']}"]
            )
        facts += [list(pair) for pair in made["versions"].items()]
        sections += ["## Training", _table(facts)]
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
