"""The spaCy peers: what `spacy init config` writes for `ner` or `spancat`, trained as it comes."""

import json
from dataclasses import asdict
from pathlib import Path

import spacy
from common import Gold, exact_f1
from measure import Cost, run_python
from spacy.tokens import DocBin
from spacy.util import filter_spans


def train_stock(
    train: Gold, dev: Gold, *, folder: Path, lang: str = "en", pipeline: str = "ner"
) -> Cost:
    """Train into `folder`, unless an earlier run on this machine left its result there."""
    saved = folder / "cost.json"
    if saved.exists():
        return Cost(**json.loads(saved.read_text()))
    config = folder / "config.cfg"
    initialise = ("init", "config", config, "--lang", lang, "--pipeline", pipeline, "--force")
    run_python("-m", "spacy", *initialise, log=folder / "init.log")
    arguments: list[str | Path] = [config, "--output", folder]
    for part, gold in (("train", train), ("dev", dev)):
        _as_the_spacy_manual_does(gold, lang, pipeline).to_disk(folder / f"{part}.spacy")
        arguments += [f"--paths.{part}", folder / f"{part}.spacy"]
    cost = run_python("-m", "spacy", "train", *arguments, log=folder / "train.log")
    saved.write_text(json.dumps(asdict(cost)))
    return cost


def f1_on(gold: Gold, model: Path) -> float:
    """Of `doc.ents` and `doc.spans["sc"]` together."""
    docs = spacy.load(model).pipe(text for text, _ in gold)
    return exact_f1(
        gold,
        (
            {(s.start_char, s.end_char, s.label_) for s in (*doc.ents, *doc.spans.get("sc", ()))}
            for doc in docs
        ),
    )


def _as_the_spacy_manual_does(gold: Gold, lang: str, pipeline: str) -> DocBin:
    nlp = spacy.blank(lang)
    docs = DocBin()
    for text, entities in gold:
        doc = nlp(text)
        spans = list(filter(None, (doc.char_span(*entity) for entity in sorted(entities))))
        if pipeline == "spancat":
            doc.spans["sc"] = spans
        else:
            doc.set_ents(filter_spans(spans))
        docs.add(doc)
    return docs
