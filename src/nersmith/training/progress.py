"""A logger for `spacy train` that says how much time is left."""

import time
from typing import IO, Any

from nersmith.model.meta import Basis, Checkpoint, Provenance, record

_SECONDS_BETWEEN_LINES = 15
_STEPS_TO_ESTIMATE = 5


class Progress:
    """Plain lines, so that it reads the same in a terminal, a notebook and a CI log."""

    def __init__(
        self, output: IO[str], meta: dict[str, Any], *, steps: int, stops_early: bool
    ) -> None:
        self._meta = meta
        self._output, self._steps, self._stops_early = output, steps, stops_early
        self._step = -1
        self._started = self._written = time.monotonic()

    def log_step(self, evaluation: dict[str, Any] | None) -> None:
        self._step += 1
        now = time.monotonic()
        if self._step == 0:  # spaCy evaluates the untrained model, which says nothing
            self._started = now
            record(self._meta, history=[], first_loss=evaluation and _loss(evaluation))
        elif self._step == _STEPS_TO_ESTIMATE and (left := self._seconds_left(now)) > 120:
            bound = "at most" if self._stops_early else "about"
            print(
                f"Training will take {bound} {round(left / 60)} minutes",
                file=self._output,
                flush=True,
            )
        if self._step and (evaluation is not None or now - self._written > _SECONDS_BETWEEN_LINES):
            parts = [self._position(now)]
            if evaluation is not None:
                parts += self._note(evaluation)
            self._output.write("   ".join(parts) + "\n")
            self._output.flush()
            self._written = now

    def _note(self, evaluation: dict[str, Any]) -> list[str]:
        loss, score = _loss(evaluation), evaluation["score"]
        basis = evaluation["other_scores"].get("basis", Basis.GOLD)
        reached = Checkpoint(step=self._step, loss=loss, dev_f=score)
        history = [*Provenance.of(self._meta).history, reached]
        record(self._meta, history=history, history_basis=basis)
        called = "dev F1" if basis.is_accuracy else "agreement"
        return [f"loss {loss:,.0f}", f"{called} {100 * score:.1f}"]

    def _seconds_left(self, now: float) -> int:
        return round((now - self._started) / self._step * (self._steps - self._step))

    def _position(self, now: float) -> str:
        if not self._steps:
            return f"step {self._step:,}"
        left = self._seconds_left(now)
        bound = "at most " if self._stops_early else ""
        return f"step {self._step:>6,} of {self._steps:,}   {bound}{left // 60}:{left % 60:02} left"


def _loss(evaluation: dict[str, Any]) -> float:
    return float(sum(evaluation["losses"].values()))
