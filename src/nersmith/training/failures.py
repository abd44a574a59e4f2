"""Tell a training that went wrong from one that had hard data."""

from collections.abc import Sequence

from nersmith.data.documents import Document
from nersmith.errors import NersmithError
from nersmith.evaluation.comparison import compare_all
from nersmith.evaluation.scores import score
from nersmith.model.meta import Provenance
from nersmith.runtime.streaming import Tagger

_SAMPLE = 100  # training texts
_LEARNT, _NEXT_TO_NOTHING = 0.5, 0.2  # as F1
_KEPT = "It was not saved, and any earlier model is as it was."


def require_learning(tagger: Tagger, train: Sequence[Document]) -> None:
    """Hard data gives a low score on dev data. A failure gives one on the training data too."""
    made = Provenance.of(tagger.meta)
    if (
        made.history
        and max(point.dev_f for point in made.history) >= _LEARNT
        and made.history[-1].dev_f >= _LEARNT
    ):
        return
    annotated = [item for item in train if item.entities]
    fit = score(compare_all(tagger, annotated[:: 1 + len(annotated) // _SAMPLE]))["ents_f"]
    if fit >= _LEARNT or not annotated:
        return
    steps, losses = (
        [0, *(getattr(one, name) for one in made.history)] for name in ("step", "loss")
    )
    found = f"it agrees with only {100 * fit:.0f}% of its own training annotations"
    if (
        made.history
        and made.first_loss
        and not losses[-1] / (steps[-1] - steps[-2]) < made.first_loss
    ):
        raise NersmithError(
            f"Training diverged: the loss ended higher than it began, and {found}. {_KEPT} "
            "Lower --training.optimizer.learn_rate, or leave it as the config has it."
        )
    if fit < _NEXT_TO_NOTHING:
        raise NersmithError(
            f"The model learnt next to nothing in {steps[-1]:,} steps: {found}. {_KEPT} Leave "
            "--training.max_steps and --training.optimizer.learn_rate as the config has them. If "
            "you did, check that the annotations select the words that you meant."
        )
