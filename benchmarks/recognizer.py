"""Train, score and time our recogniser beside its peers, on one thread.

    python benchmarks/recognizer.py NAME TRAIN DEV TEST [--peers ner spancat crf] [--seeds 0 1 2]

Results go to benchmarks/runs/NAME. spaCy's trainings are reused from there; delete that folder to
repeat them. Run nothing else meanwhile.
"""

import argparse
import json
import re
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import crf
import stock
from accuracy import scores_of
from common import Tag, command, read_gold, with_pipe, with_tag, words_a_second
from measure import RUNS, run_python, use_one_thread


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name")
    for part in ("train", "dev", "test"):
        parser.add_argument(part, type=Path)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--seeds", nargs="*", default=["0"])
    parser.add_argument("--peers", nargs="*", default=["ner"], choices=["ner", "spancat", "crf"])
    parser.add_argument("--rounds", type=int, default=3, help="of timing; 0 for none")
    return parser.parse_args()


def main() -> None:
    use_one_thread()
    options = parse_arguments()
    folder = RUNS / options.name
    train, dev, test = map(read_gold, (options.train, options.dev, options.test))
    results: dict[str, dict[str, Any]] = {}
    taggers: dict[str, Callable[[], Tag]] = {}
    for peer in options.peers:
        if peer == "crf":
            model = folder / "crf.model"
            cost = run_python(crf.__file__, options.train, model, log=folder / "crf.log")
            f1, taggers[peer] = crf.f1_on(test, model), partial(crf.load, model)
        else:
            model = folder / peer / "model-best"
            cost = stock.train_stock(
                train, dev, folder=model.parent, lang=options.lang, pipeline=peer
            )
            f1, taggers[peer] = stock.f1_on(test, model), partial(with_pipe, model)
        results[peer] = {"f1": f1, **asdict(cost)}
    for seed in options.seeds:
        model = folder / f"seed-{seed}" / "model-best"
        arguments = (options.train, "--dev", options.dev, "--lang", options.lang, "--seed", seed)
        cost = command("train", *arguments, output=model.parent)
        results[model.parent.name] = scores_of(model, options.test) | asdict(cost)
        taggers.setdefault("tag", partial(with_tag, model))
        taggers.setdefault("nlp.pipe", partial(with_pipe, model))

    texts = [text for text, _ in test]
    sentences = [part for text in texts for part in re.split(r"(?<=\.) (?=[A-Z])", text)]
    for kind, inputs in {"texts": texts, "sentences": sentences}.items() if options.rounds else ():
        results[f"words a second in {kind}"] = words_a_second(taggers, inputs, options.rounds)
    (folder / "results.json").write_text(json.dumps(results, indent=2))
    for name, result in results.items():
        print(options.name, name, json.dumps(result))


if __name__ == "__main__":
    main()
