"""What `redact` hides, judged from its output alone, and its speed beside `predict`.

    python benchmarks/redact.py MODEL TEST [--recalls R...] [--speed] [--presidio PYTHON PIPELINE]

PYTHON is that of an environment with presidio-analyzer, and PIPELINE a spaCy pipeline for it.
"""

import argparse
import json
import subprocess
from pathlib import Path

from common import Gold, command, percent, read_gold, write_gold
from measure import RUNS

FOLDER, MASK = RUNS / "redact", "█"
_COPIES = 10  # of the test data, to time more than start-up
_PRESIDIO = """
import json, os, sys, spacy
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # or it would download a list
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import SpacyNlpEngine
lang = spacy.load(sys.argv[1]).lang
engine = SpacyNlpEngine([{"lang_code": lang, "model_name": sys.argv[1]}])
analyzer = AnalyzerEngine(nlp_engine=engine, supported_languages=[lang])
for text in json.load(sys.stdin):
    characters = list(text)
    for found in analyzer.analyze(text, lang):
        characters[found.start : found.end] = "█" * (found.end - found.start)
    print(json.dumps("".join(characters)))
"""


def judged(gold: Gold, masked: list[str]) -> dict[str, float]:
    """In percent. Other text is the letters and digits outside every identifier."""
    hidden, clean, other = [], [], []
    for (text, spans), result in zip(gold, masked, strict=True):
        own = [not result[start:end].replace(MASK, "").strip() for start, end, _ in spans]
        hidden += own
        clean.append(all(own))
        inside = {at for start, end, _ in spans for at in range(start, end)}
        other += [
            after == MASK
            for at, (before, after) in enumerate(zip(text, result, strict=True))
            if before.isalnum() and at not in inside
        ]
    shares = {"wholly hidden": hidden, "notes with no leak": clean, "other text hidden": other}
    return {name: percent(sum(values) / len(values)) for name, values in shares.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--recalls", nargs="*", default=["0.99", "0.995"])
    parser.add_argument("--presidio", nargs=2)
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    gold, output = read_gold(options.test), FOLDER / "out.jsonl"
    notes = write_gold(gold, FOLDER / "notes.jsonl")
    for recall in options.recalls:
        command("redact", options.model, notes, "--mask", "--recall", recall, output=output)
        with output.open(encoding="utf-8") as rows:
            print(recall, judged(gold, [json.loads(row)["text"] for row in rows]))
        print(output.with_name(f"{output.name}.log").read_text())
    if options.presidio:
        python, pipeline = options.presidio
        texts = json.dumps([text for text, _ in gold])
        rows = subprocess.check_output([python, "-c", _PRESIDIO, pipeline], input=texts, text=True)
        print("Presidio", judged(gold, list(map(json.loads, rows.splitlines()))))
    if options.speed:
        many = write_gold(gold * _COPIES, FOLDER / "many.jsonl")
        for name in ("predict", "redact") * 3:
            print(name, command(name, options.model, many, output=FOLDER / f"{name}.jsonl"))


if __name__ == "__main__":
    main()
