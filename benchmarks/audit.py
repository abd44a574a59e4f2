"""Corrupt 5% of a corpus's spans, and count how many `audit` ranks first: audit.py DATA."""

import json
import random
import re
import sys
from pathlib import Path

from common import command, read_gold, write_gold
from measure import RUNS


def main(data: Path) -> None:
    gold, chance, folder = read_gold(data), random.Random(0), RUNS / "audit"
    spans = [(number, span) for number, (_, listed) in enumerate(gold) for span in sorted(listed)]
    labels = sorted({span[2] for _, span in spans})
    corrupted = []
    for number, (start, end, label) in chance.sample(spans, len(spans)):
        text, listed = gold[number]
        kind = len(corrupted) % 3
        word = re.compile(r" \w+").match(text, end)
        if kind == 2 and (not word or any(end < other[0] < word.end() for other in listed)):
            continue
        listed.remove((start, end, label))
        if kind == 1:
            listed.add((start, end, chance.choice([other for other in labels if other != label])))
        elif kind == 2:
            last_word = text.rfind(" ", start, end)
            listed.add((start, last_word if last_word > 0 else word.end(), label))
        corrupted.append((number, start, end))
        if len(corrupted) == len(spans) // 20:
            break
    print(command("audit", write_gold(gold, folder / "corrupted.jsonl"), output=folder / "result"))
    lines = (folder / "result/suspects.jsonl").read_text().splitlines()[: len(corrupted)]
    top = list(map(json.loads, lines))
    real = sum(
        any(row["document"] == number and row["start"] < end and start < row["end"] for row in top)
        for number, start, end in corrupted
    )
    print(f"{real} of the top {len(corrupted)} are corruptions: {real / len(corrupted):.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
