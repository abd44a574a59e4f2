"""A logger for `spacy train` that says how much time is left."""

import time
from typing import IO, Any

_SECONDS_BETWEEN_LINES = 15
_STEPS_TO_ESTIMATE = 5


class Progress:
    """Plain lines, so that it reads the same in a terminal, a notebook and a CI log."""

    def __init__(
        self, output: IO[str], history: list[dict], *, steps: int, stops_early: bool
    ) -> None:
        self._history = history
        self._output, self._steps, self._stops_early = output, steps, stops_early
        self._step = -1
        self._started = self._written = time.monotonic()

    def log_step(self, evaluation: dict[str, Any] | None) -> None:
        self._step += 1
        now = time.monotonic()
        if self._step == 0:  # spaCy evaluates the untrained model, which says nothing
            self._started = now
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
                loss = sum(evaluation["losses"].values())
                parts += [f"loss {loss:,.0f}", f"dev F1 {100 * evaluation['score']:.1f}"]
                self._history.append(
                    {"step": self._step, "loss": float(loss), "dev_f": evaluation["score"]}
                )
            self._output.write("   ".join(parts) + "\n")
            self._output.flush()
            self._written = now

    def _seconds_left(self, now: float) -> int:
        return round((now - self._started) / self._step * (self._steps - self._step))

    def _position(self, now: float) -> str:
        if not self._steps:
            return f"step {self._step:,}"
        left = self._seconds_left(now)
        bound = "at most " if self._stops_early else ""
        return f"step {self._step:>6,} of {self._steps:,}   {bound}{left // 60}:{left % 60:02} left"
