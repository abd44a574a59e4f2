"""Why a pipeline predicts nothing."""

from collections.abc import Iterator

from nersmith.evaluation.comparison import Comparison
from nersmith.model.meta import Provenance
from nersmith.runtime.streaming import Tagger

_FEW_DOCUMENTS, _FEW_STEPS = 30, 200


def diagnose(tagger: Tagger, results: list[Comparison]) -> list[str]:
    if any(compared.predictions or compared.unscored for compared in results):
        return []
    return list(_causes(tagger)) or [
        "Nothing in the model explains it. Compare these texts with the training data: another "
        "language, letter case or kind of note is the usual cause."
    ]


def _causes(tagger: Tagger) -> Iterator[str]:
    nlp, names = tagger.nlp, list(tagger.components)
    if nlp and not any("doc.ents" in nlp.get_pipe_meta(name).assigns for name in names):
        yield f"None of its components ({', '.join(names) or 'none'}) sets entities."
        return
    for name, recognizer in tagger.recognizers.items():
        if recognizer.threshold:
            yield f"'{name}' drops entities below the threshold {recognizer.threshold}. Lower it."
    made = Provenance.of(tagger.meta)
    if made.data and (count := made.data["train"].documents) < _FEW_DOCUMENTS:
        yield f"It was trained on only {count} document(s). Annotate more."
    if made.history and (steps := made.history[-1].step) < _FEW_STEPS:
        yield f"Training stopped after {steps} steps. Leave training.max_steps alone."
    if tagger.meta.get("performance", {}).get("ents_f") == 0:
        yield "Its score on the dev data was 0 too, so it learnt nothing in training."
