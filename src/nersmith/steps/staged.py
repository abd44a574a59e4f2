"""The steps on either side of a plain `spacy train`, as the workflow runs it."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from nersmith.errors import NersmithError
from nersmith.files import protecting, replacing, write_json
from nersmith.model.folder import BEST, LAST, TEACHER, load_pipeline, read_json
from nersmith.model.sources import SOURCES, hash_sources
from nersmith.steps.data import Reader
from nersmith.steps.sources import Sources

if TYPE_CHECKING:
    from nersmith.steps.train import Trained
    from nersmith.training.recipe import Recipe

_PARTS = ("train", "dev")


def copy_corpus(corpus: Path, prepared: Path) -> None:
    """`prepare` where there is nothing to add."""
    files = [corpus / f"{part}.spacy" for part in _PARTS]
    with protecting(files):
        for file in files:
            with replacing(prepared / file.name) as draft:
                shutil.copyfile(file, draft)
        write_json(prepared / SOURCES, hash_sources(files))


def prepare(
    corpus: Path, prepared: Path, extras: Sources, output: Path, recipe: Recipe, reader: Reader
) -> None:
    """Write the corpus with term matches and a teacher's labels. `output` gets the teacher."""
    from nersmith.data.docbin import write_docbin
    from nersmith.steps.train import Job
    from nersmith.training.additions import for_training
    from nersmith.training.frozen.encoder import one_encoding

    train, dev, test = (corpus / f"{part}.spacy" for part in (*_PARTS, "test"))
    sources = replace(extras, data=[train], dev=dev, test=test)
    with (
        protecting(sources.inputs, [prepared / f"{part}.spacy" for part in _PARTS]),
        one_encoding(),
    ):
        job = Job(sources, output, recipe, reader)
        job.teach()
        write_docbin(for_training(job.additions, job.train), prepared / train.name)
        write_docbin(job.dev, prepared / dev.name)
        write_json(prepared / SOURCES, hash_sources(sources.inputs))


def finish_staged(
    staging: Path,
    output: Path,
    config_file: Path,
    reader: Reader,
    *,
    annotations: Path | None,
    terms: Sequence[Path],
    teacher: str | None,
    gpu_id: int,
) -> Trained:
    """Move the best checkpoint in `staging` to `output`/model-best.

    After `prepare`, `annotations` is the training data as it was before.
    """
    from nersmith.data.docbin import read_docbin
    from nersmith.steps.annotate import read_glossary
    from nersmith.steps.teach import Taught
    from nersmith.steps.terms import TermsBesideAnnotations
    from nersmith.steps.train import Trained
    from nersmith.training.additions import Addition
    from nersmith.training.finish import finish
    from nersmith.training.frozen.encoder import one_encoding
    from nersmith.training.recipe import Recipe
    from nersmith.training.run import best_checkpoint

    if staging.resolve() == output.resolve():
        raise NersmithError(f"{staging} is both the staging and the output folder. Name two.")
    if read_json(staging / LAST, "meta.json") is None:
        raise NersmithError(f"{staging} holds no finished run of `spacy train`. Train again.")
    recipe = Recipe(config=str(staging / LAST / "config.cfg"), gpu_id=gpu_id)
    paths = [Path(recipe.load().interpolate()["paths"][part]) for part in _PARTS]
    with protecting([*paths, annotations, *terms, config_file], [output / BEST]), one_encoding():
        nlp = best_checkpoint(load_pipeline(staging / LAST), staging)
        train, dev = map(read_docbin, paths)
        taught = [item for item in train if item.soft_labels]
        if annotations and (taught or terms):
            train = read_docbin(annotations) + taught
        additions: list[Addition] = []
        if terms:
            lang = nlp.lang or "xx"
            entries = read_glossary(terms, lang, reader)
            additions.append(
                beside := TermsBesideAnnotations(entries, lang, output, reader.reporter, False)
            )
            beside.fit_labels_to([item for item in train if not item.soft_labels])
        if taught:
            additions.append(Taught(Path(teacher or output / TEACHER)))
        nlp, results = finish(
            nlp,
            train,
            dev,
            recipe,
            output / BEST,
            additions=additions,
            sources=hash_sources(paths),
            track=reader.reporter.track,
            config_file=config_file,
        )
    for checkpoint in (BEST, LAST):
        shutil.rmtree(staging / checkpoint, ignore_errors=True)
    if not any(staging.iterdir()):
        staging.rmdir()
    return Trained(
        nlp, output / BEST, train, results, Path(teacher or output / TEACHER) if taught else None
    )
