"""Training from a term list, and the cost of matching a large one.

    python benchmarks/terms.py score NAME TRAIN TEST [--terms FILE]
    python benchmarks/terms.py scale DATA

Without --terms, the list is half of TRAIN's distinct entities. No label of TRAIN is trained on.
"""

import argparse
import random
from itertools import cycle, islice
from pathlib import Path

from common import command, metrics_on, percent, read_gold
from measure import RUNS, run_python

TERMS, WORDS = 100_000, 10_000_000
_SPACYS_RULER = """
import spacy, sys
from spacy.tokens import DocBin
nlp = spacy.blank("en")
ruler = nlp.add_pipe("entity_ruler", config={"phrase_matcher_attr": "LOWER"})
rows = (line.rstrip().split("\\t") for line in open(sys.argv[2]))
ruler.add_patterns([{"label": label, "pattern": term} for label, term in rows])
DocBin(["ENT_IOB", "ENT_TYPE"], docs=nlp.pipe(open(sys.argv[1]))).to_disk(sys.argv[3])
"""


def write_lines(lines: list[str], path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def score(options: argparse.Namespace) -> None:
    folder, gold = RUNS / "terms" / options.name, read_gold(options.train)
    entities = sorted({f"{label}\t{text[a:b]}" for text, spans in gold for a, b, label in spans})
    half = ["label\tterm", *random.Random(0).sample(entities, len(entities) // 2)]
    terms = options.terms or write_lines(half, folder / "terms.tsv")
    texts = write_lines([text for text, _ in gold], folder / "texts.txt")
    print(
        command("train", texts, "--terms", terms, "--seed", options.seed, output=folder / "model")
    )
    metrics = metrics_on(options.test, folder / "model/model-best")
    print({name: percent(part["f"]) for name, part in metrics["parts"].items()})
    print(metrics["held_out_terms"])


def scale(options: argparse.Namespace) -> None:
    folder, gold, chance = RUNS / "terms/scale", read_gold(options.data), random.Random(0)
    words = sorted({word.lower() for text, _ in gold for word in text.split() if word.isalpha()})
    terms = {text[a:b].lower(): label for text, spans in gold for a, b, label in spans}
    while len(terms) < TERMS:
        terms[" ".join(chance.sample(words, chance.randint(2, 4)))] = "Other"
    copies = round(WORDS * len(gold) / sum(len(text.split()) for text, _ in gold))
    notes = [f"{number} {text}" for number, (text, _) in enumerate(islice(cycle(gold), copies))]
    texts = write_lines(notes, folder / "texts.txt")
    listed = write_lines(
        [f"{label}\t{term}" for term, label in terms.items()], folder / "terms.tsv"
    )
    print("nersmith", command("annotate", texts, "--terms", listed, output=folder / "ours.spacy"))
    arguments = ("-c", _SPACYS_RULER, texts, listed, folder / "peer.spacy")
    print("spaCy   ", run_python(*arguments, log=folder / "peer.log"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    scoring, scaling = commands.add_parser("score"), commands.add_parser("scale")
    scoring.set_defaults(run=score)
    scoring.add_argument("name")
    for name in ("train", "test", "--terms"):
        scoring.add_argument(name, type=Path)
    scoring.add_argument("--seed", default="0")
    scaling.set_defaults(run=scale)
    scaling.add_argument("data", type=Path)
    parsed = parser.parse_args()
    parsed.run(parsed)
