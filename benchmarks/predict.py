"""Memory, processes and one huge text in `predict`: predict.py MODEL DATA."""

import json
import random
import string
import sys
from itertools import cycle
from pathlib import Path

from common import command, read_gold
from measure import RUNS


def write_texts(texts: list[str], words: int, path: Path) -> Path:
    """Every tenth word is one that has not occurred before."""
    chance = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for text in cycle(texts):
            listed = text.split()
            listed[::10] = [
                "".join(chance.choices(string.ascii_lowercase, k=9)) for _ in listed[::10]
            ]
            file.write(" ".join(listed) + "\n")
            if (words := words - len(listed)) <= 0:
                break
    return path


def main(model: Path, data: Path) -> None:
    folder, texts = RUNS / "predict", [text for text, _ in read_gold(data)]
    folder.mkdir(parents=True, exist_ok=True)
    output = folder / "out.jsonl"
    for words, processes in ((10**6, 1), (10**7, 1), (10**7, 2)):
        source = write_texts(texts, words, folder / "texts.txt")
        cost = command("predict", model, source, "--processes", processes, output=output)
        print(f"{words:,} words, {processes} process(es): {cost}")
    joined = " ".join(texts)
    text = (joined * (1 + 5_000_000 // len(joined)))[:5_000_000]
    (folder / "one.txt").write_text(text, encoding="utf-8")
    print(
        "One text of 5,000,000 characters:",
        command("predict", model, folder / "one.txt", output=output),
    )
    entities = json.loads(output.read_text())["entities"]
    right = sum(text[item["start"] : item["end"]] == item["text"] for item in entities)
    print(f"{right:,} of {len(entities):,} offsets are right; the last is {entities[-1]['end']:,}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
