"""Train with some options, once for each seed, and score on test data.

    python benchmarks/accuracy.py NAME TEST [--seeds 0 1 2] -- ARGUMENTS OF `nersmith train`

Results go to benchmarks/runs/NAME. If raw text was given, the teacher is scored too.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from common import command, metrics_on, percent
from measure import RUNS


def scores_of(model: Path, test: Path) -> dict[str, Any]:
    metrics = metrics_on(test, model)
    scores = {"f1": percent(metrics["ents_f"])}
    if "calibration" in metrics:
        scores["calibration_error"] = round(metrics["calibration"]["expected_error"], 4)
    if "by_depth" in metrics:
        inner = metrics["by_depth"]["inner"]
        scores["inner_recall"] = percent(inner["right"] / inner["gold"])
    return scores | {name: percent(part["f"]) for name, part in metrics.get("parts", {}).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name")
    parser.add_argument("test", type=Path)
    parser.add_argument("--seeds", nargs="+", default=["0"])
    parser.add_argument("arguments", nargs="+")
    options = parser.parse_args()
    results = []
    for seed in options.seeds:
        folder = RUNS / options.name / f"seed-{seed}"
        cost = command("train", *options.arguments, "--seed", seed, output=folder)
        results.append(scores_of(folder / "model-best", options.test) | asdict(cost))
        if (teacher := folder / "model-teacher").exists():
            results[-1]["teacher"] = scores_of(teacher, options.test)
        print(options.name, seed, json.dumps(results[-1]), flush=True)
    (RUNS / options.name / "results.json").write_text(json.dumps(results, indent=2))
    print(options.name, f"mean F1 {fmean(result['f1'] for result in results):.2f}")


if __name__ == "__main__":
    main()
