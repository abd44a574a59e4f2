"""Build a model's wheel, and prove that it works before handing it over."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from nersmith.errors import NersmithError
from nersmith.files import free_name, replacing, scratch_folder, set_aside, sha256
from nersmith.model.privacy import UNSAFE_MODEL, may_leak
from nersmith.packaging.names import bare_name, normal_version
from nersmith.packaging.stage import stage
from nersmith.runtime.boxes import SCALE, make_page
from nersmith.runtime.predictions import Page
from nersmith.runtime.recognizer import Recognizer
from nersmith.runtime.streaming import Tagger
from nersmith.training.transformer.windows import SAMPLE

_EARLIEST_ZIP_TIME = "315532800"  # so that the same model gives the same bytes
_PROBE_BIAS = 20.0
_MODEL_FILE = re.compile(r"[^/]+/[^/]+-[^/]+/(?!meta\.json|config\.cfg|vocab/).+")


class Packaged(NamedTuple):
    wheel: Path
    earlier: Path | None  # where a wheel of the same version with other weights has been kept


def package(
    nlp: Language,
    output: Path,
    *,
    name: str,
    version: str,
    public_text: bool = False,
    test: Path | None = None,
) -> Packaged:
    """`public_text` states that the model was trained on nothing private."""
    version, tagger = normal_version(version), Tagger.of(nlp)
    if not all(isinstance(part, Recognizer) for part in tagger.recognizers.values()):
        raise NersmithError("This model is already a wheel. Package the folder that it came from.")
    if may_leak(tagger) and not public_text:
        raise NersmithError(UNSAFE_MODEL)
    name = bare_name(name, nlp.meta["lang"])
    with scratch_folder(output) as scratch:
        source = scratch.resolve() / "source"
        stage(nlp, source, name=name, version=version, test=test)
        wheel = _build(source)
        _verify(wheel, tagger, f"{nlp.lang}_{name}", scratch / "installed")
        target, earlier = output / wheel.name, None
        if target.is_file() and (
            _weights(target) != _weights(wheel) or free_name(target) != target
        ):
            # In a folder of its own, since pip takes a wheel only under its own name.
            earlier = output / "earlier" / sha256(target)[:8] / wheel.name
            set_aside(target, earlier)
        with replacing(target) as draft:
            shutil.copyfile(wheel, draft)
    return Packaged(target, earlier)


def about_earlier(wheel: Path, earlier: Path) -> str:
    return (
        f"Another wheel had this name and version, and is now {earlier}. Where that one is "
        "installed, pip would keep it. Give the new one a higher version, or install it with: "
        f"pip install --force-reinstall --no-deps {wheel}"
    )


def _weights(wheel: Path) -> dict[str, int] | None:
    try:
        with zipfile.ZipFile(wheel) as archive:
            return {
                i.filename: i.CRC for i in archive.infolist() if _MODEL_FILE.fullmatch(i.filename)
            }
    except zipfile.BadZipFile:
        return None


def _build(source: Path) -> Path:
    _run(["-m", "build", "--wheel", "--no-isolation", str(source)], "could not be built")
    return next((source / "dist").glob("*.whl"))


def _verify(wheel: Path, tagger: Tagger, package: str, folder: Path) -> None:
    """In a new process without nersmith, the wheel must find what the trained model finds."""
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    texts = ["", "Ada took 5 mg.\nNo fever.", SAMPLE, SAMPLE.upper(), *sorted(tagger.labels)]
    pages = [
        _with_boxes(text.split()) if tagger.needs_boxes and text else Page(text) for text in texts
    ]
    # So bold a bias makes any model find something, and its scores then show any difference.
    with tagger.changed(threshold=0, more_bias=_PROBE_BIAS):
        bold = tagger.predictions(pages)
    expected = json.loads(json.dumps([tagger.predictions(pages), bold]))
    requirements = " ".join(
        json.loads((folder / package / "meta.json").read_bytes())["requirements"]
    )
    hidden = ["nersmith"]
    if "transformers" not in requirements:
        hidden += ["torch", "transformers", "spacy_transformers", "onnx"]
    probe = [str(Path(__file__).with_name("probe.py")), str(folder), package, *hidden]
    if (
        json.loads(_run(probe, "does not load and run", stdin=json.dumps([pages, _PROBE_BIAS])))
        != expected
    ):
        raise NersmithError("The wheel's entities differ from the model's, so it was not kept.")


def _with_boxes(words: list[str]) -> Page:
    boxes = [(9 * at, 9 * at, 9 * at + 50, 9 * at + 9) for at in range(len(words))]
    return make_page(words, boxes, (SCALE, SCALE))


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
