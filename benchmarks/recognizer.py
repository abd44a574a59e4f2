"""Train, score and time our recogniser beside its peers, on one thread.

    python benchmarks/recognizer.py NAME TRAIN DEV TEST [--peers stock crf accuracy] [--seeds 0 1 2]

Results go to benchmarks/runs/NAME. spaCy's trainings are reused from there; delete that folder to
repeat them. Run nothing else meanwhile.
"""

import argparse
import json
import re
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import crf
from common import (
    command,
    count_words,
    in_a_stream,
    metrics_on,
    one_by_one,
    percent,
    read_gold,
    seconds_to_tag,
)
from measure import RUNS, run_python, use_one_thread
from stock import dev_scores, train_stock


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name")
    for part in ("train", "dev", "test"):
        parser.add_argument(part, type=Path)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--seeds", nargs="+", default=["0"])
    parser.add_argument(
        "--peers", nargs="*", default=["stock"], choices=["stock", "crf", "accuracy"]
    )
    parser.add_argument("--vectors", default="en_core_web_md", help="for the accuracy config")
    parser.add_argument("--rounds", type=int, default=3, help="of timing; 0 for none")
    return parser.parse_args()


def seconds_to_reach(score: float, history: list[tuple[int, float]], seconds: float) -> int | None:
    """The whole command's time, in proportion to the steps until an evaluation is that good."""
    step = next((step for step, reached in history if reached >= score), None)
    return step and round(seconds * step / history[-1][0])


def main() -> None:
    use_one_thread()
    options = parse_arguments()
    folder = RUNS / options.name
    train, dev, test = map(read_gold, (options.train, options.dev, options.test))
    costs, histories = {}, {}
    for name in sorted({"stock", "accuracy"}.intersection(options.peers)):
        vectors = {
            "kind": ("--optimize", "accuracy"),
            "overrides": ("--paths.vectors", options.vectors, "--training.max_steps", "3200"),
        }
        costs[name] = train_stock(
            train,
            dev,
            lang=options.lang,
            folder=folder / name,
            **(vectors if name == "accuracy" else {}),
        )
        histories[name] = dev_scores(folder / name)
    for seed in options.seeds:
        name = f"seed-{seed}"
        arguments = (options.train, "--dev", options.dev, "--lang", options.lang, "--seed", seed)
        costs[name] = command("train", *arguments, output=folder / name)
        made = json.loads((folder / name / "model-best/meta.json").read_text())["nersmith"]
        histories[name] = [(row["step"], row["dev_f"]) for row in made["history"]]

    models = {name: folder / name / "model-best" for name in costs}
    results: dict[str, dict[str, Any]] = {}
    for name, model in models.items():
        metrics = metrics_on(options.test, model)
        results[name] = {"f1": percent(metrics["ents_f"]), **asdict(costs[name])}
        if "calibration" in metrics:
            results[name]["calibration_error"] = round(metrics["calibration"]["expected_error"], 4)
        if "stock" in costs:
            best = max(score for _, score in histories["stock"])
            results[name]["seconds_to_stocks_best"] = seconds_to_reach(
                best, histories[name], costs[name].cpu_seconds
            )

    timed = {name: models[name] for name in ("stock", f"seed-{options.seeds[0]}") if name in models}
    streams, calls = (
        {name: partial(how, model) for name, model in timed.items()}
        for how in (in_a_stream, one_by_one)
    )
    if "crf" in options.peers:
        model = folder / "crf.model"
        cost = run_python(crf.__file__, options.train, model, log=folder / "crf.log")
        results["crf"] = {"f1": percent(crf.f1_on(test, model)), **asdict(cost)}
        streams["crf"] = calls["crf"] = partial(crf.load, model)
    if options.rounds:
        texts = [text for text, _ in test]
        sentences = [part for text in texts for part in re.split(r"(?<=\.) (?=[A-Z])", text)]
        every = [text for text, _ in (*test, *dev, *train)]  # so that fewer words are new
        for measure, inputs in (("texts", texts), ("sentences", sentences), ("all_parts", every)):
            words = count_words(inputs)
            for name, seconds in seconds_to_tag(streams, inputs, options.rounds).items():
                results[name][f"words_per_second_in_{measure}"] = round(words / seconds)
        for name, seconds in seconds_to_tag(calls, sentences, options.rounds).items():
            results[name]["microseconds_per_call"] = round(1e6 * seconds / len(sentences))

        if "accuracy" in models:  # ten times slower, so once, on a fifth of the texts
            loader = {"accuracy": partial(in_a_stream, models["accuracy"])}
            rate = count_words(texts[::5]) / seconds_to_tag(loader, texts[::5], 1)["accuracy"]
            results["accuracy"]["words_per_second_in_texts"] = round(rate)

    (folder / "results.json").write_text(json.dumps(results, indent=2))
    for name, result in results.items():
        print(name, json.dumps(result))


if __name__ == "__main__":
    main()
