"""The peer: `spacy init config --pipeline ner`, trained as it comes."""

import json
from dataclasses import asdict
from pathlib import Path

import spacy
from measure import Cost, run_python
from spacy.tokens import DocBin
from spacy.util import filter_spans

Gold = list[tuple[str, set[tuple[int, int, str]]]]


def train_stock(train: Gold, dev: Gold, *, lang: str, folder: Path) -> Cost:
    """Train into `folder`, unless an earlier run on this machine left its result there."""
    saved = folder / "cost.json"
    if saved.exists():
        return Cost(**json.loads(saved.read_text()))
    config = folder / "config.cfg"
    initialise = ("init", "config", config, "--lang", lang, "--pipeline", "ner", "--force")
    run_python("-m", "spacy", *initialise, log=folder / "init.log")
    paths: list[str | Path] = []
    for part, gold in (("train", train), ("dev", dev)):
        _as_the_spacy_manual_does(gold, lang).to_disk(folder / f"{part}.spacy")
        paths += [f"--paths.{part}", folder / f"{part}.spacy"]
    cost = run_python(
        "-m", "spacy", "train", config, "--output", folder, *paths, log=folder / "train.log"
    )
    saved.write_text(json.dumps(asdict(cost)))
    return cost


def _as_the_spacy_manual_does(gold: Gold, lang: str) -> DocBin:
    nlp = spacy.blank(lang)
    docs = DocBin()
    for text, entities in gold:
        doc = nlp(text)
        spans = (doc.char_span(start, end, label) for start, end, label in sorted(entities))
        doc.set_ents(filter_spans(span for span in spans if span is not None))
        docs.add(doc)
    return docs
