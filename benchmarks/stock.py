"""The spaCy peers: what `spacy init config --pipeline ner` writes, trained as it comes."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import spacy
from common import Gold
from measure import Cost, run_python
from spacy.tokens import DocBin
from spacy.util import filter_spans


def train_stock(
    train: Gold,
    dev: Gold,
    *,
    lang: str,
    folder: Path,
    kind: Sequence[str] = (),
    overrides: Sequence[str] = (),
) -> Cost:
    """Train into `folder`, unless an earlier run on this machine left its result there."""
    saved = folder / "cost.json"
    if saved.exists():
        return Cost(**json.loads(saved.read_text()))
    config = folder / "config.cfg"
    initialise = ("init", "config", config, "--lang", lang, "--pipeline", "ner", "--force")
    run_python("-m", "spacy", *initialise, *kind, log=folder / "init.log")
    paths: list[str | Path] = []
    for part, gold in (("train", train), ("dev", dev)):
        _as_the_spacy_manual_does(gold, lang).to_disk(folder / f"{part}.spacy")
        paths += [f"--paths.{part}", folder / f"{part}.spacy"]
    cost = run_python(
        "-m",
        "spacy",
        "train",
        config,
        "--output",
        folder,
        *paths,
        *overrides,
        log=folder / "train.log",
    )
    saved.write_text(json.dumps(asdict(cost)))
    return cost


def dev_scores(folder: Path) -> list[tuple[int, float]]:
    """The step and the dev F1 of each evaluation, from the table that training printed."""
    rows = re.findall(
        r"(?m)^ *\d+ +(\d+)(?: +[\d.]+){2} +([\d.]+)", (folder / "train.log").read_text()
    )
    return [(int(step), float(score) / 100) for step, score in rows]


def _as_the_spacy_manual_does(gold: Gold, lang: str) -> DocBin:
    nlp = spacy.blank(lang)
    docs = DocBin()
    for text, entities in gold:
        doc = nlp(text)
        spans = (doc.char_span(start, end, label) for start, end, label in sorted(entities))
        doc.set_ents(filter_spans(span for span in spans if span is not None))
        docs.add(doc)
    return docs
