"""Time each command on a small input, a large one, and one with 40 labels: wide.py DATA.

The inputs are DATA's texts: 50, then 5,000, then 500 with labels drawn from the entity's text.
With --huge, it instead trains briefly on 5 million words, for the peak memory.
"""

import argparse
from itertools import cycle, islice
from pathlib import Path
from zlib import crc32

from common import Gold, command, read_gold, write_gold
from measure import RUNS, Cost, run_python

FOLDER = RUNS / "wide"
# Training's own time is a matter of its steps, which stop growing at the config's `most`.
BRIEFLY = ("--training.max_steps", "300")
_API = "import nersmith, sys; nersmith.predict(*sys.argv[1:])"
_SPARK = """
import os, sys
from pyspark.sql import SparkSession
from nersmith.spark import with_entities
os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False).getOrCreate()
frame = spark.read.json(sys.argv[2], schema="text string")
with_entities(frame, sys.argv[1]).write.format("noop").mode("overwrite").save()
"""


def make(gold: Gold, texts: int, labels: int) -> Gold:
    return [
        (
            f"{text} Case {number}.",
            {(a, b, f"L{crc32(text[a:b].lower().encode()) % labels}") for a, b, _ in spans},
        )
        for number, (text, spans) in enumerate(islice(cycle(gold), texts))
    ]


def show(name: str, cost: Cost) -> None:
    print(f"  {name:10}{cost.wall_seconds:7.1f} s{cost.peak_megabytes:7,} MB", flush=True)


def time_commands(gold: Gold, folder: Path) -> None:
    data, model = write_gold(gold, folder / "data.jsonl"), folder / "train/model-best"
    terms = {f"{label}\t{text[a:b]}\n" for text, spans in gold for a, b, label in spans}
    (folder / "terms.tsv").write_text("".join(["label\tterm\n", *sorted(terms)]), encoding="utf-8")
    for output, name, *arguments in (
        ("data.spacy", "convert", data),
        ("weak.spacy", "annotate", data, "--terms", folder / "terms.tsv"),
        ("train", "train", data, *BRIEFLY),
        ("evaluate", "evaluate", model, data),
        ("audit", "audit", data, "--folds", "2", *BRIEFLY),
        ("package", "package", model, "--name", "wide", "--version", "1.0"),
        ("found.jsonl", "predict", model, data),
    ):
        show(name, command(name, *arguments, output=folder / output))
    for name, script in (("Python", _API), ("Spark", _SPARK)):
        show(name, run_python("-c", script, model, data, log=folder / f"{name}.log"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--huge", action="store_true")
    options = parser.parse_args()
    gold = read_gold(options.data)
    if options.huge:
        texts = 5_000_000 * len(gold) // sum(len(text.split()) for text, _ in gold)
        data = write_gold(make(gold, texts, 2), FOLDER / "huge.jsonl")
        show("train", command("train", data, *BRIEFLY, output=FOLDER / "huge"))
        return
    show("--help", run_python("-m", "nersmith", "--help", log=FOLDER / "help.log"))
    for texts, labels in ((50, 2), (5_000, 2), (500, 40)):
        print(f"{texts:,} texts, {labels} labels")
        time_commands(make(gold, texts, labels), FOLDER / f"{texts}-{labels}")


if __name__ == "__main__":
    main()
