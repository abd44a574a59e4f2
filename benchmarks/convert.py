"""Time `convert` beside `spacy convert`, and on ten times the input in every format.

    python benchmarks/convert.py CONLL [--words 1000000]

CONLL is any two-column file; its sentences are repeated, each copy made distinct.
"""

import argparse
import sys
import time
from itertools import cycle
from pathlib import Path

from measure import RUNS, run_python

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from writers import WRITERS, Sentence, write

from nersmith.data.docbin import write_docbin
from nersmith.formats.loading import Loader


def read_sentences(path: Path, words: int) -> list[Sentence]:
    sentences = []
    for number, document in enumerate(cycle(Loader().load([path])[0])):
        text = document.text
        runs = [
            (text.count(" ", 0, start), text.count(" ", 0, end) + 1, label)
            for start, end, label in document.entities
        ]
        # A table without quoting cannot hold the word "", and Excel takes =) for a formula.
        plain = text.replace('"', "'").replace("=", "~")
        sentences.append(Sentence([*plain.split(" "), str(number)], runs))
        words -= len(sentences[-1].words)
        if words <= 0:
            break
    return sentences


def seconds_to_convert(source: Path) -> float:
    """Within this process, so that start-up does not hide how the time grows."""
    started = time.process_time()
    write_docbin(Loader().load([source])[0], source.with_name("out.spacy"))
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("conll", type=Path)
    parser.add_argument("--words", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="*", default=list(WRITERS))
    options = parser.parse_args()
    folder = RUNS / "convert"
    folder.mkdir(parents=True, exist_ok=True)
    sentences = read_sentences(options.conll, options.words)
    source = folder / "large.conll"
    source.write_bytes(write("iob2.conll", sentences))
    log = folder / "convert.log"
    ours = run_python("-m", "nersmith", "convert", source, "--output", folder / "x.spacy", log=log)
    peer = run_python("-m", "spacy", "convert", source, folder, "--converter", "ner", log=log)
    print(f"nersmith {ours}\nspacy    {peer}\n{peer.cpu_seconds / ours.cpu_seconds:.1f}x as fast")
    for name in options.formats:
        seconds = []
        for share in (50, 5):
            (folder / name).write_bytes(write(name, sentences[: len(sentences) // share]))
            seconds.append(seconds_to_convert(folder / name))
        print(f"{name:24}{seconds[0]:6.2f} s {seconds[1]:6.2f} s {seconds[1] / seconds[0]:5.1f}x")


if __name__ == "__main__":
    main()
