"""Read annotations, check them, perhaps split them, and write DocBins."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from nersmith.data.advice import advise
from nersmith.data.documents import Document
from nersmith.data.split import split
from nersmith.errors import NersmithError
from nersmith.files import protecting, replacing, write_json
from nersmith.formats.sources import ACCOUNT_SUFFIX
from nersmith.model.sources import SOURCES, hash_sources
from nersmith.steps.data import Reader
from nersmith.steps.language import language_of


def convert(inputs: Sequence[Path], output: Path, reader: Reader, *, lang: str | None) -> int:
    """Into one file. Return the number of documents."""
    if output.suffix != ".spacy" or output.is_dir():
        raise NersmithError(f"--output must name a .spacy file, not {output}.")
    with protecting(inputs, [output]):
        parts = reader.annotated({"train": inputs}, output.with_suffix(ACCOUNT_SUFFIX))
        reader.reporter.warn(advise(parts))
        _write(parts, {"train": output}, lang, reader)
    return len(parts["train"])


def convert_and_split(
    inputs: Sequence[Path],
    output: Path,
    reader: Reader,
    *,
    given: Mapping[str, Path | None],
    lang: str | None,
    seed: int,
    config: str | None,
) -> dict[Path, int]:
    """Into train, dev and test. Return the number of documents in each file.

    If `config` would cross-validate so small a corpus, each part not `given` gets all of it.
    """
    targets = {part: output / f"{part}.spacy" for part in ("train", *given)}
    # project.yml cannot leave an option out, so naming the input again means "take it from there".
    named = {"train": inputs} | {
        part: [path] for part, path in given.items() if path and path not in inputs
    }
    paths = [path for listed in named.values() for path in listed]
    with protecting(paths, [*targets.values(), output / SOURCES]):
        parts = reader.annotated(named, output / f"spans{ACCOUNT_SUFFIX}")
        stays_whole = config and "dev" not in parts and _is_small(parts["train"], config)
        wanted = {part: parts.get(part) for part in given if part in parts or not stays_whole}
        result = split(parts["train"], wanted, seed)
        reader.reporter.warn([*result.notes, *advise(result.parts)])
        if stays_whole:
            reader.reporter.note(
                "The corpus is small, so the model will learn from all of it, and be tuned and "
                "scored by cross-validation."
            )
        parts = {part: result.parts.get(part, result.parts["train"]) for part in targets}
        _write(parts, targets, lang, reader)
        write_json(output / SOURCES, hash_sources(paths))
    return {targets[part]: len(documents) for part, documents in parts.items()}


def _is_small(documents: list[Document], config: str) -> bool:
    from nersmith.training.folds import is_small
    from nersmith.training.recipe import Recipe

    return is_small(documents, Recipe(config=config))


def _write(
    parts: Mapping[str, list[Document]],
    targets: Mapping[str, Path],
    lang: str | None,
    reader: Reader,
) -> None:
    from nersmith.data.docbin import write_docbin  # only now, so that a refusal is quick

    lang = language_of([item for listed in parts.values() for item in listed], lang)
    with ExitStack() as drafts:
        for part, target in targets.items():
            for number, document in enumerate(parts[part]):
                document.lang = lang if number == 0 and lang != "en" else None
            draft = drafts.enter_context(replacing(target))
            nested = any(item.nested for item in parts[part])
            write_docbin(reader.reporter.track(parts[part], "Writing"), draft, nested=nested)
