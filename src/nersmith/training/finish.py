"""The step after spaCy's loop: tune the model, score it, and put it in place."""

import json
import platform
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from spacy.language import Language

from nersmith.data.documents import Document, digest, fingerprint
from nersmith.evaluation.comparison import Comparison, compare, compare_all
from nersmith.evaluation.scores import score, spacy_scores
from nersmith.files import replacing, sha256
from nersmith.model.folder import pipeline_sha256
from nersmith.model.meta import Basis, DataPart, Provenance, record
from nersmith.model.seen import Seen, exact_print
from nersmith.model.sources import SOURCES
from nersmith.runtime.streaming import Tagger
from nersmith.training.additions import Addition, assembled
from nersmith.training.component import TrainableRecognizer
from nersmith.training.device import on_cpu
from nersmith.training.failures import require_learning
from nersmith.training.folds import FOLDS, CrossValidation, Track, cross_validate, is_small
from nersmith.training.recipe import Recipe
from nersmith.training.rehearsal import keep_mentions
from nersmith.training.tuning import MOST_GROUPS, held_out, tuned

# Tuning on a teacher's labels does no better than this, which is about what annotations choose.
_USUAL_THRESHOLD = 0.35
_LIBRARIES = ("nersmith", "spacy", "thinc", "torch", "onnxruntime", "numpy")


def finish(
    nlp: Language,
    train: Sequence[Document],
    dev: Sequence[Document],
    recipe: Recipe,
    target: Path,
    *,
    additions: Sequence[Addition] = (),
    sources: Mapping[str, str],
    track: Track,
    config_file: Path | None = None,
) -> tuple[Language, list[Comparison]]:
    """Write the whole pipeline to `target`. Return it, and the results that its scores are of.

    If `dev` has only training texts, a small corpus is cross-validated.
    """
    learnt = {fingerprint(item.text) for item in train}
    basis = Basis.of(dev, learnt)
    if basis is Basis.GOLD:
        dev = [item for item in dev if fingerprint(item.text) not in learnt]
    ours = [part for _, part in nlp.pipeline if isinstance(part, TrainableRecognizer)]
    with on_cpu(recipe.gpu_id):
        for recognizer in ours:
            recognizer.export()
        require_learning(Tagger.of(nlp), train)
    folds: CrossValidation | None = None
    if basis is Basis.TRAINING and is_small(train, recipe):
        folds = cross_validate(
            train, recipe, folds=FOLDS, additions=additions, workplace=target.parent, track=track
        )
        assert folds.settings
        ours[0].settings = replace(
            folds.settings, splitter=ours[0].settings.splitter, labels=ours[0].settings.labels
        )
        basis, dev = Basis.CROSS_VALIDATION, train

    with on_cpu(recipe.gpu_id):
        for recognizer in ours if basis is Basis.GOLD else ():
            groups = list(islice(held_out(recognizer, dev), MOST_GROUPS))
            recognizer.settings = tuned(recognizer.settings, groups, recognizer.overrides)
        for recognizer in ours if basis is Basis.TEACHER else ():
            recognizer.settings.threshold = recognizer.overrides.get("threshold", _USUAL_THRESHOLD)
        nlp = assembled(additions, nlp, train, dev if basis is Basis.GOLD else ())
        tagger = Tagger.of(nlp)
        annotated = {entity.label for item in dev for entity in item.entities}
        ignored = set(Provenance.of(nlp.meta).optional_labels) - annotated
        if folds:
            results = [compare(*pair, ignored) for pair in zip(dev, folds.predictions, strict=True)]
        else:
            scored = tagger.without(tagger.rulers if basis is Basis.RULES else ())
            results = compare_all(scored, dev, ignored)
        for addition in additions:
            addition.report(nlp, train)

    config_file = config_file or recipe.file
    nlp.meta["performance"] = spacy_scores(score(results))
    record(
        nlp.meta,
        basis=basis,
        folds=folds and folds.folds,
        pipeline_sha256=pipeline_sha256(tagger),
        data={
            part: DataPart(sha256=digest(listed), documents=len(listed))
            for part, listed in (("train", train), ("dev", dev))
        },
        config=config_file.name,
        config_sha256=sha256(config_file),
        seed=recipe.load().interpolate()["training"]["seed"],
        versions={"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
    )
    seen = Seen.of(train, dev)
    for addition in additions:
        seen.include(addition.seen)
    if folds:
        seen.out_of_fold = dict(
            zip((exact_print(d.text) for d in dev), folds.predictions, strict=True)
        )
    keep_mentions(nlp, train)
    with replacing(target) as draft:
        nlp.to_disk(draft)
        seen.write(draft)
        (draft / SOURCES).write_text(json.dumps(sources), encoding="utf-8")
    return nlp, results
