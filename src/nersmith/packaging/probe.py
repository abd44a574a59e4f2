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
    docs = nlp.pipe(
        sys.modules[package].page(nlp, text.split(), boxes) if boxes else text
        for text, boxes in json.load(sys.stdin)
    )
    found = [[[span.start_char, span.end_char, span.label_] for span in doc.ents] for doc in docs]
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
