"""The accurate config beside the transformer config, on one thread: transformer.py TRAIN TEST."""

import sys
from functools import partial
from pathlib import Path

from accuracy import scores_of
from common import command, read_gold, with_tag, words_a_second
from measure import RUNS, use_one_thread

_TIMED_TEXTS = 40


def main(train: Path, test: Path) -> None:
    use_one_thread()
    models = {
        name: RUNS / "transformer" / name / "model-best" for name in ("accurate", "transformer")
    }
    for name, model in models.items():
        print(name, command("train", train, "--config", name, output=model.parent), flush=True)
    texts = [text for text, _ in read_gold(test)][:_TIMED_TEXTS]
    loaders = {name: partial(with_tag, model) for name, model in models.items()}
    print("Words a second", words_a_second(loaders, texts, 1), flush=True)
    print("transformer", scores_of(models["transformer"], test))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
