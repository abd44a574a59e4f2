"""Train from annotations, from term lists, or on top of an earlier model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from nersmith.data.advice import advise
from nersmith.data.documents import Document
from nersmith.data.split import split
from nersmith.errors import NersmithError
from nersmith.formats.sources import ACCOUNT_SUFFIX
from nersmith.steps.annotate import read_glossary
from nersmith.steps.data import Data, Reader, check_language, protect_inputs
from nersmith.steps.terms import TermsAlone, TermsBesideAnnotations
from nersmith.training import run
from nersmith.training.update import Base


def train(
    data: Data,
    output: Path,
    recipe: run.Recipe,
    reader: Reader,
    *,
    dev: Data | None = None,
    terms: Sequence[Data] = (),
    rules_first: bool = False,
    base: str | Path | None = None,
) -> dict[str, Any]:
    """Write `output`/model-best, and return its meta."""
    reporter, account_file = reader.reporter, output / f"spans{ACCOUNT_SUFFIX}"
    protect_inputs([data, dev, *terms], [output])
    if rules_first and not terms:
        raise NersmithError("--rules-first goes with --terms. Name the term list.")
    earlier = None if base is None else Base(base)
    inputs = {"train": [data]} | ({} if dev is None else {"dev": [dev]})
    if not terms:
        parts = reader.annotated(inputs, account_file)
    else:
        parts = {"train": reader.annotated_if_so(data, account_file) or []}
        if dev is not None:
            parts |= reader.annotated({"dev": [dev]}, output / f"dev{ACCOUNT_SUFFIX}")
    recipe = with_language(earlier.adapt(recipe) if earlier else recipe, parts["train"])
    settings = recipe.load()
    lang, seed = settings["nlp"]["lang"], settings["system"]["seed"]

    rules: TermsAlone | TermsBesideAnnotations | None = None
    entries = read_glossary(terms, lang, reader) if terms else []
    if terms and all(document.weak for document in parts["train"]):
        texts = [document.text for document in parts["train"]] or reader.texts(data)
        rules = TermsAlone(entries, texts, lang, output, reporter)
        parts = {"train": rules.documents, "dev": parts.get("dev") or rules.sample()}
    else:
        if dev is None:
            result = split(parts["train"], {"dev": None}, seed)
            parts = result.parts
            reporter.note(f"Set aside {len(parts['dev']):,} document(s) as dev data")
            reporter.warn(result.notes)
        if terms:
            rules = TermsBesideAnnotations(entries, parts, lang, output, reporter)
        reporter.warn(advise(parts))
    if parts["train"][0].weak:
        recipe = recipe.for_weak_labels()
    if isinstance(rules, TermsAlone):
        rules.try_without_some(recipe)
    if earlier:
        recipe = earlier.prepare(recipe, parts)

    def assemble(nlp: Language) -> Language:
        nlp = earlier.join(nlp) if earlier else nlp
        if rules:
            rules.add_to(nlp, rules_first=rules_first)
        return nlp

    has_more = earlier or rules
    return run.train(
        parts, output, recipe, log=reporter.log, assemble=assemble if has_more else None
    )


def with_language(recipe: run.Recipe, documents: list[Document]) -> run.Recipe:
    """The language that the user names, else the one that `convert` recorded."""
    lang = recipe.overrides.get("nlp.lang") or next((d.lang for d in documents if d.lang), None)
    if lang is None:
        return recipe
    check_language(lang)
    return recipe.changed({"nlp.lang": lang})
