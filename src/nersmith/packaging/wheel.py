"""Build a model's wheel, and prove that it works before handing it over."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from itertools import islice
from pathlib import Path

from spacy.language import Language

from nersmith.errors import NersmithError
from nersmith.files import replacing
from nersmith.model.folder import needs_boxes, recognizers
from nersmith.packaging.names import bare_name, normal_version
from nersmith.packaging.stage import stage
from nersmith.runtime.component import Recognizer
from nersmith.runtime.layout import page

_EARLIEST_ZIP_TIME = "315532800"  # so that the same model gives the same bytes
_PROBE_WORDS = 3_000


def package(nlp: Language, output: Path, *, name: str, version: str, folder: Path | None) -> Path:
    """`folder` is where the pipeline was just loaded from, and may hold its test scores."""
    version = normal_version(version)
    if not all(isinstance(part, Recognizer) for part in recognizers(nlp).values()):
        raise NersmithError("This model is already a wheel. Package the folder that it came from.")
    name = bare_name(name, nlp.meta["lang"])
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        stage(nlp, folder, source, name=name, version=version)
        wheel = _build(source)
        _verify(wheel, nlp, f"{nlp.lang}_{name}", Path(scratch, "installed"))
        with replacing(output / wheel.name) as draft:
            shutil.copyfile(wheel, draft)
    return output / wheel.name


def _build(source: Path) -> Path:
    _run(["-m", "build", "--wheel", "--no-isolation", str(source)], "could not be built")
    return next((source / "dist").glob("*.whl"))


def _verify(wheel: Path, nlp: Language, package: str, folder: Path) -> None:
    """In a new process without nersmith, the wheel must find what the trained model finds."""
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    # The words that the model has seen make it predict, where a fixed sentence might not.
    words = list(islice(sorted(word for word in nlp.vocab.strings if word.islower()), _PROBE_WORDS))
    texts = ["", "Ada took 5 mg.\nNo fever."]
    texts += [" ".join(words[start::100]) for start in range(min(100, len(words)))]
    boxed = needs_boxes(nlp)
    inputs = [
        (
            text,
            [
                (9 * at % 900, 9 * at, 9 * at % 900 + 50, 9 * at + 9)
                for at in range(len(text.split()) * boxed)
            ],
        )
        for text in texts
    ]
    expected = [
        [[span.start_char, span.end_char, span.label_] for span in doc.ents]
        for doc in nlp.pipe(
            page(nlp, text.split(), boxes) if boxes else text for text, boxes in inputs
        )
    ]
    requirements = " ".join(
        json.loads((folder / package / "meta.json").read_bytes())["requirements"]
    )
    hidden = ["nersmith"]
    if "transformers" not in requirements:
        hidden += ["torch", "transformers", "spacy_transformers", "onnx"]
    probe = [str(Path(__file__).with_name("probe.py")), str(folder), package, *hidden]
    if json.loads(_run(probe, "does not load and run", stdin=json.dumps(inputs))) != expected:
        raise NersmithError("The wheel's entities differ from the model's, so it was not kept.")


def _run(arguments: list[str], failure: str, stdin: str = "") -> str:
    process = subprocess.run(
        [sys.executable, "-P", *arguments],
        input=stdin,
        capture_output=True,
        text=True,
        errors="replace",
        env={"SOURCE_DATE_EPOCH": _EARLIEST_ZIP_TIME, **os.environ},
        check=False,
    )
    if process.returncode:
        reason = (process.stderr.strip() or process.stdout.strip()).rpartition("\n")[2]
        raise NersmithError(f"The wheel {failure}, so it was not kept: {reason}")
    return process.stdout
