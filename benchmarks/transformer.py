"""Our transformer config beside spaCy's, on one thread: transformer.py TRAIN DEV TEST ENCODER.

Both make three passes. Trainings in benchmarks/runs/transformer are reused.
"""

import sys
from functools import partial
from pathlib import Path

import spacy
from common import command, count_words, in_a_stream, metrics_on, percent, read_gold, seconds_to_tag
from measure import RUNS, use_one_thread
from stock import train_stock

FOLDER, PASSES = RUNS / "transformer", 3


def main(train: Path, dev: Path, test: Path, encoder: str) -> None:
    use_one_thread()
    models = {name: FOLDER / name / "model-best" for name in ("stock", "ours", "unquantised")}
    models["stock"] = FOLDER / "stock/model-last"  # it ends before its first evaluation
    settings = {
        "components.transformer.model.name": encoder,
        "training.max_epochs": PASSES,
    }
    overrides = [f"--{name}={value}" for name, value in settings.items()]
    gold = read_gold(train), read_gold(dev)
    print(
        "stock",
        train_stock(*gold, lang="en", folder=FOLDER / "stock", kind=["--gpu"], overrides=overrides),
    )
    if not models["ours"].exists():
        options = ("--config", "transformer", "--paths.encoder", encoder)
        print("ours", command("train", train, "--dev", dev, *options, output=FOLDER / "ours"))
    nlp = spacy.load(models["ours"], config={"components.ner.model.quantise": False})
    recognizer = nlp.get_pipe("ner")
    recognizer.from_files(recognizer.to_files() | recognizer.learner.export())
    models["unquantised"].parent.mkdir(exist_ok=True)
    nlp.to_disk(models["unquantised"])

    texts = [text for text, _ in read_gold(test)][::4]
    scores = {name: percent(metrics_on(test, model)["ents_f"]) for name, model in models.items()}
    loaders = {name: partial(in_a_stream, models[name]) for name in ("stock", "ours")}
    print("F1", scores)
    for name, seconds in seconds_to_tag(loaders, texts, 1).items():
        print(f"{name}: {count_words(texts) / seconds:,.0f} words a second")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), sys.argv[4])
