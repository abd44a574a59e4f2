"""What an update keeps and gains: update.py BC5CDR_FOLDER NCBI_FOLDER STOCK_PIPELINE [PART].

The folders hold train, dev and test files. PART is the one to score on, by default test.
"""

import sys
from pathlib import Path

import spacy
from common import command, metrics_on, percent, read_gold, write_gold
from measure import RUNS

FOLDER = RUNS / "update"


def train(name: str, data: Path, dev: Path, *options: object) -> Path:
    command("train", data, "--dev", dev, *options, output=FOLDER / name)
    return FOLDER / name / "model-best"


def show(label: str, data: Path, *models: Path) -> None:
    for model in models:
        score = metrics_on(data, model)["ents_per_type"][label]["f"]
        print(f"{label} F1 of {model.parent.name}: {percent(score)}", flush=True)


def main(bc5cdr: str, ncbi: str, stock: str, scored: str = "test") -> None:
    chemicals, diseases = {}, {}
    for part in ("train", "dev", "test"):
        gold = read_gold(Path(bc5cdr, f"{part}.pubtator"))
        kept = [(text, [span for span in spans if span[2] == "Chemical"]) for text, spans in gold]
        chemicals[part] = write_gold(kept, FOLDER / f"chemicals-{part}.jsonl")
        diseases[part] = Path(ncbi, f"{part}.jsonl")
    base = train("chemicals", chemicals["train"], chemicals["dev"])
    alone = train("diseases", diseases["train"], diseases["dev"])
    both = train("chemicals-then-diseases", diseases["train"], diseases["dev"], "--base", base)
    show("Chemical", chemicals[scored], base, both)
    show("Disease", diseases[scored], alone, both)

    gold = read_gold(diseases["train"])
    halves = [write_gold(gold[start::2], FOLDER / f"half-{start}.jsonl") for start in (0, 1)]
    half = train("half", halves[0], diseases["dev"])
    show(
        "Disease",
        diseases[scored],
        half,
        train("other-half-added", halves[1], diseases["dev"], "--base", half),
    )

    added = train("stock-then-diseases", diseases["train"], diseases["dev"], "--base", stock)
    show("Disease", diseases[scored], added)
    texts = [text for text, _ in read_gold(diseases[scored])]
    kept = []
    for old, new in zip(*(spacy.load(name).pipe(texts) for name in (stock, added)), strict=True):
        present = {(span.start, span.end, span.label_) for span in new.ents}
        kept += [
            (span.start, span.end, span.label_) in present
            for span in old.ents
            if all(token.ent_type_ != "Disease" for token in new[span.start : span.end])
        ]
    print(f"Kept {sum(kept):,} of the stock pipeline's {len(kept):,} entities outside diseases")


if __name__ == "__main__":
    main(*sys.argv[1:])
