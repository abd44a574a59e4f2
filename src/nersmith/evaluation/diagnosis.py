"""Why a pipeline predicts nothing."""

from collections.abc import Iterator

from spacy.language import Language

from nersmith.evaluation.comparison import Comparison
from nersmith.model.folder import META_KEY
from nersmith.runtime.component import Recognizer

_FEW_DOCUMENTS, _FEW_STEPS = 30, 200


def diagnose(nlp: Language, results: list[Comparison]) -> list[str]:
    if any(compared.predictions or compared.unscored for compared in results):
        return []
    return list(_causes(nlp)) or [
        "Nothing in the model explains it. Compare these texts with the training data: another "
        "language, letter case or kind of note is the usual cause."
    ]


def _causes(nlp: Language) -> Iterator[str]:
    if not any("doc.ents" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        yield f"None of its components ({', '.join(nlp.pipe_names) or 'none'}) sets entities."
        return
    for name, component in nlp.pipeline:
        if isinstance(component, Recognizer) and component.threshold:
            yield f"'{name}' drops entities below the threshold {component.threshold}. Lower it."
    made = nlp.meta.get(META_KEY, {})
    if "data" in made and (count := made["data"]["train"]["documents"]) < _FEW_DOCUMENTS:
        yield f"It was trained on only {count} document(s). Annotate more."
    if (history := made.get("history")) and history[-1]["step"] < _FEW_STEPS:
        yield f"Training stopped after {history[-1]['step']} steps. Leave training.max_steps alone."
    if nlp.meta.get("performance", {}).get("ents_f") == 0:
        yield "Its score on the dev data was 0 too, so it learnt nothing in training."
