"""Time each feature through each interface, on a small and a large input: wide.py MODEL NOTES.

The inputs are the openings of NOTES, repeated with a number, as MODEL labels them. Each training
has 300 steps, since its own time is only a matter of their number.
"""

import argparse
import re
import shutil
import zipfile
from itertools import cycle, islice
from pathlib import Path

from common import Gold, command, write_gold
from measure import RUNS, Cost, run_python

from nersmith.runtime.streaming import Tagger
from nersmith.steps.data import make_reader
from nersmith.steps.reporter import Reporter
from nersmith.training.recipe import find_config

FOLDER = RUNS / "wide"
SIZES = {"fast": (50, 5_000), "nesting": (50, 5_000), "accurate": (40, 400), "teaching": (40, 400)}
_CHARACTERS, _DEV_TEXTS, _TEACHERS_TEXTS = 600, 40, 40
_TRAIN = """
import nersmith, sys
data, dev, config, output, *raw = sys.argv[1:]
nersmith.train(data, output, dev=dev, config=config, texts=raw[0] if raw else None)
"""
_API = "import nersmith, sys; getattr(nersmith, sys.argv[1])(*sys.argv[2:])"
_WHEEL = """
import json, sys
sys.path.insert(0, sys.argv[2])
import en_wide
list(getattr(en_wide, sys.argv[1])(json.loads(row)["text"] for row in open(sys.argv[3])))
"""
_SPARK = """
import os, sys
from pyspark.sql import SparkSession
from nersmith.spark import with_entities
os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False).getOrCreate()
frame = spark.read.json(sys.argv[2], schema="text string")
with_entities(frame, sys.argv[1]).write.format("noop").mode("overwrite").save()
"""


def labelled(model: Path, notes: Path) -> Gold:
    texts = sorted({text[:_CHARACTERS] for text in make_reader(Reporter()).texts(notes)})
    return [
        (text, {(one["start"], one["end"], one["label"]) for one in found})
        for text, found in zip(texts, Tagger.load(model).tag(texts), strict=True)
    ]


def with_heads(gold: Gold) -> Gold:
    """The last word of each longer entity becomes an entity within it."""
    nested = []
    for text, spans in gold:
        heads = {(text.rfind(" ", start, end) + 1, end, "Head") for start, end, _ in spans}
        nested.append((text, spans | {head for head in heads if head[0]}))
    return nested


def repeated(gold: Gold, texts: int) -> Gold:
    chosen = enumerate(islice(cycle(gold), texts))
    return [(f"{text} Case {number}.", spans) for number, (text, spans) in chosen]


def show(job: str, costs: dict[str, Cost]) -> None:
    cells = (f"{n} {c.wall_seconds:.1f} s {c.peak_megabytes:,} MB" for n, c in costs.items())
    print(f"{job:28}", " | ".join(cells), flush=True)


def time_training(feature: str, gold: Gold, size: int, folder: Path) -> None:
    dev = write_gold(gold[-_DEV_TEXTS:], folder / "dev.jsonl")
    chosen, raw = repeated(gold[:-_DEV_TEXTS], size + _TEACHERS_TEXTS), []
    data = write_gold(chosen[:size], folder / "texts.jsonl")
    if feature == "teaching":
        data, raw = write_gold(chosen[size:], folder / "annotated.jsonl"), [data]
    usual = find_config("accurate" if feature == "accurate" else "fast").read_text()
    config = folder / "brief.cfg"
    config.write_text(re.sub(r"passes = .*\nleast = .*", "passes = 0.01\nleast = 300", usual))

    project = folder / "project"
    run_python("-m", "nersmith", "new", project, log=folder / "new.log")
    variables = {"data": data, "dev": dev, "test": dev, "config": config, "name": "wide"}
    variables["raw_texts"] = raw[0] if raw else ""
    workflow = [
        word for name, value in variables.items() for word in (f"--vars.{name}", str(value))
    ]
    options = ("--dev", dev, "--config", config, *(("--texts", *raw) if raw else ()))
    arguments = data, dev, config, folder / "python", *raw
    costs = {
        "command": command("train", data, *options, output=folder / "train"),
        "Python": run_python("-c", _TRAIN, *arguments, log=folder / "python.log"),
        "workflow": run_python(
            "-m", "spacy", "project", "run", "all", project, *workflow, log=folder / "all.log"
        ),
    }
    show(f"train, {feature}, {size:,}", costs)


def time_tagging(name: str, job: str, folder: Path) -> None:
    """`name` is predict or redact, with the model and wheel that `time_training` left."""
    model, data, site = folder / "train/model-best", folder / "texts.jsonl", folder / "site"
    with zipfile.ZipFile(next(folder.glob("project/packages/*.whl"))) as wheel:
        wheel.extractall(site)
    in_wheel, log = "tag" if name == "predict" else name, folder / f"{name}.log"
    costs = {
        "command": command(name, model, data, output=folder / f"{name}.jsonl"),
        "Python": run_python("-c", _API, name, model, data, log=log),
        "wheel": run_python("-c", _WHEEL, in_wheel, site, data, log=log),
    }
    if name == "predict":
        costs["Spark"] = run_python("-c", _SPARK, model, data, log=log)
    show(f"{name}, {job}", costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("notes", type=Path)
    parser.add_argument("--features", nargs="+", default=list(SIZES), choices=list(SIZES))
    options = parser.parse_args()
    gold = labelled(options.model, options.notes)
    for feature in options.features:
        for size in SIZES[feature]:
            shutil.rmtree(folder := FOLDER / f"{feature}-{size}", ignore_errors=True)
            time_training(feature, with_heads(gold) if feature == "nesting" else gold, size, folder)
            for name in {"fast": ("predict", "redact"), "teaching": ()}.get(feature, ("predict",)):
                time_tagging(name, f"{feature}, {size:,}", folder)


if __name__ == "__main__":
    main()
