"""Run as a script: load an unpacked wheel by name and print what it finds in some texts.

    python -P probe.py FOLDER PACKAGE HIDDEN_MODULE... < texts.json

The hidden modules cannot be imported, as if they were not installed.
"""

import importlib.metadata
import json
import sys


def main(folder: str, package: str, *hidden: str) -> None:
    sys.path.insert(0, folder)
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    import catalogue

    catalogue.AVAILABLE_ENTRY_POINTS = importlib.metadata.EntryPoints(
        point
        for distribution in importlib.metadata.distributions()
        for point in distribution.entry_points
        if point.module.partition(".")[0] not in hidden
    )
    import spacy

    nlp = spacy.load(package)
    streaming = importlib.import_module(f"{package}.runtime.streaming")
    listed, bias = json.load(sys.stdin)
    pages = list(streaming.as_pages(map(tuple, listed)))
    tagger = streaming.Tagger.of(nlp)
    with tagger.changed(threshold=0, more_bias=bias):
        bold = tagger.predictions(pages)
    json.dump([streaming.load_tagger(package).predictions(pages), bold], sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
