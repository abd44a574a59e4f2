"""Train, score and time our recogniser beside stock spaCy, on one thread.

    python benchmarks/recognizer.py NAME TRAIN DEV TEST [--lang en] [--seeds 0 1 2]

Results go to benchmarks/runs/NAME. Stock's training is reused from there; delete that folder to
repeat it. Run nothing else meanwhile.
"""

import argparse
import json
import os
import statistics
import time
from dataclasses import asdict
from pathlib import Path

from measure import ONE_THREAD, RUNS, run_python

os.environ.update(ONE_THREAD)

import spacy
from stock import Gold, train_stock

from nersmith.corpus.loading import Loader

ROUNDS = 5


def read_gold(path: Path) -> Gold:
    documents, _ = Loader().load([path])
    return [(document.text, set(document.entities)) for document in documents]


def f1_on(test: Path, model: Path) -> float:
    output = model.with_name("evaluation")
    arguments = ("evaluate", model, test, "--output", output)
    run_python("-m", "nersmith", *arguments, log=output / "evaluate.log")
    return round(100 * json.loads((output / "metrics.json").read_text())["ents_f"], 2)


def words_per_second(models: dict[str, Path], texts: list[str], lang: str) -> dict[str, int]:
    """From raw text, by a freshly loaded model each round; words as spaCy counts them."""
    words = sum(len(doc) for doc in spacy.blank(lang).tokenizer.pipe(texts))
    rates: dict[str, list[float]] = {name: [] for name in models}
    for _ in range(ROUNDS):
        for name, model in models.items():
            nlp = spacy.load(model)
            nlp("One short text first.")
            started = time.process_time()
            for doc in nlp.pipe(texts, batch_size=64):
                len(doc.ents)
            rates[name].append(words / (time.process_time() - started))
    return {name: round(statistics.median(values)) for name, values in rates.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name")
    for part in ("train", "dev", "test"):
        parser.add_argument(part, type=Path)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--seeds", nargs="+", default=["0"])
    options = parser.parse_args()
    folder = RUNS / options.name

    models = {"stock": folder / "stock" / "model-best"}
    train, dev = read_gold(options.train), read_gold(options.dev)
    costs = {"stock": train_stock(train, dev, lang=options.lang, folder=folder / "stock")}
    for seed in options.seeds:
        name, output = f"seed {seed}", folder / f"seed-{seed}"
        arguments = (options.train, "--dev", options.dev, "--lang", options.lang, "--seed", seed)
        costs[name] = run_python(
            "-m", "nersmith", "train", *arguments, "--output", output, log=output / "train.log"
        )
        models[name] = output / "model-best"

    speeds = words_per_second(models, [text for text, _ in read_gold(options.test)], options.lang)
    results = {
        name: {
            "test_f1": f1_on(options.test, model),
            **asdict(costs[name]),
            "words_per_second": speeds[name],
            "times_faster_to_train": round(costs["stock"].cpu_seconds / costs[name].cpu_seconds, 1),
            "times_faster_to_tag": round(speeds[name] / speeds["stock"], 1),
        }
        for name, model in models.items()
    }
    (folder / "results.json").write_text(json.dumps(results, indent=2))
    for name, result in results.items():
        print(name, json.dumps(result))


if __name__ == "__main__":
    main()
