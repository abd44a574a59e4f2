"""F1 against the number of annotated texts, for us and the peers: curve.py TRAIN DEV TEST.

Each point is one training on the first texts of TRAIN. Below the whole corpus we get no dev data,
and stock spaCy gets 100 dev texts to stop by. A point that benchmarks/runs/curve holds is kept.
"""

import argparse
from pathlib import Path

import crf
import stock
from accuracy import scores_of
from common import Gold, command, read_gold, write_gold
from measure import RUNS

FOLDER = RUNS / "curve"
SIZES = (10, 40, 150, 500)
KINDS = ("accurate", "fast", "stock", "crf")
_STOCKS_DEV_TEXTS = 100


def f1_of(kind: str, size: int, train: Gold, dev: Path, test: Path) -> float:
    folder, is_whole = FOLDER / f"{kind}-{size}", size >= len(train)
    if kind == "stock":
        folder = RUNS / "bc5cdr/ner" if is_whole else folder  # as recognizer.py trains it
        stop_by = read_gold(dev)[: None if is_whole else _STOCKS_DEV_TEXTS]
        stock.train_stock(train[:size], stop_by, folder=folder)
        return stock.f1_on(read_gold(test), folder / "model-best")
    if kind == "crf":
        crf.train(train[:size], str(model := folder.with_suffix(".model")))
        return crf.f1_on(read_gold(test), model)
    data = write_gold(train[:size], folder.with_suffix(".jsonl"))
    command("train", data, "--config", kind, *("--dev", dev) * is_whole, output=folder)
    return scores_of(folder / "model-best", test)["f1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for part in ("train", "dev", "test"):
        parser.add_argument(part, type=Path)
    parser.add_argument("--kinds", nargs="+", default=KINDS, choices=KINDS)
    parser.add_argument("--sizes", nargs="+", default=SIZES, type=int)
    options = parser.parse_args()
    train = read_gold(options.train)
    FOLDER.mkdir(parents=True, exist_ok=True)
    for kind in options.kinds:
        for size in options.sizes:
            if not (saved := FOLDER / f"{kind}-{size}.f1").exists():
                saved.write_text(str(f1_of(kind, size, train, options.dev, options.test)))
            print(kind, size, saved.read_text(), flush=True)


if __name__ == "__main__":
    main()
