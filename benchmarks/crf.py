"""The CRFsuite peer, with ordinary word features. As a script, it trains: crf.py DATA MODEL."""

import re
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import pycrfsuite
from common import Gold, exact_f1, read_gold

_TOKEN = re.compile(r"\w+|\S")
type Entities = set[tuple[int, int, str]]


def _features(words: list[str], describe: Callable[[str], list[list[str]]]) -> list[list[str]]:
    edge = [[], ["start"], ["end"]]
    known = [edge, *map(describe, words), edge]
    return [b[0] + a[1] + c[2] for a, b, c in zip(known, known[1:], known[2:], strict=False)]


def _describe(word: str) -> list[list[str]]:
    """A word's features for itself, for the word after it, and for the word before it."""
    lower = word.lower()
    basic = [f"w={lower}", f"kind={word.isupper():d}{word.istitle():d}{word.isdigit():d}"]
    affixes = [f"p{size}={lower[:size]}" for size in (2, 3, 4)]
    affixes += [f"s{size}={lower[-size:]}" for size in (2, 3, 4)]
    return [["bias", *basic, *affixes], *([side + name for name in basic] for side in "-+")]


def train(gold: Gold, model: str) -> None:
    trainer = pycrfsuite.Trainer(
        params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False
    )
    for text, entities in gold:
        tags = ["O"] * len(text)
        for start, end, label in entities:
            tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
        tokens = list(_TOKEN.finditer(text))
        features = _features([token[0] for token in tokens], _describe)
        trainer.append(features, [tags[token.start()] for token in tokens])
    trainer.train(model)


def load(model: Path) -> Callable[[list[str]], list[Entities]]:
    tagger, describe = pycrfsuite.Tagger(), lru_cache(None)(_describe)
    tagger.open(str(model))

    def find(text: str) -> Entities:
        tokens, spans, before = list(_TOKEN.finditer(text)), [], "O"
        tags = tagger.tag(_features([token[0] for token in tokens], describe))
        for token, tag in zip(tokens, tags, strict=True):
            if tag != "O":
                start = spans.pop()[0] if tag == f"I{before[1:]}" else token.start()
                spans.append((start, token.end(), tag[2:]))
            before = tag
        return set(spans)

    return lambda texts: list(map(find, texts))


def f1_on(gold: Gold, model: Path) -> float:
    return exact_f1(gold, load(model)([text for text, _ in gold]))


if __name__ == "__main__":
    train(read_gold(Path(sys.argv[1])), sys.argv[2])
