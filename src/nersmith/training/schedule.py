"""The length of training and the size of a batch, from the size of the corpus."""

import math

# Divisible by every usual number of evaluations.
_STEP_MULTIPLE = 60


def batch_words(words: int, *, batches_per_pass: int, least: int, most: int) -> int:
    return min(most, max(least, words // batches_per_pass))


def total_steps(words: int, *, batch: int, passes: float, least: int, most: int) -> int:
    return min(most, max(least, rounded_up(passes * words / batch)))


def rounded_up(steps: float) -> int:
    return math.ceil(steps / _STEP_MULTIPLE) * _STEP_MULTIPLE


def evaluation_interval(steps: int, *, evaluations: int) -> int:
    """A divisor of `steps`, because spaCy does not evaluate, and so keep, a last odd stretch."""
    shortest = math.ceil(steps / evaluations)
    return next(interval for interval in range(shortest, steps + 1) if steps % interval == 0)


def warm_up_and_decay(step: int, *, steps: int, warm_up: float) -> float:
    """A linear rise to 1 over the first `warm_up` share of the steps, then a linear fall."""
    rising = max(1, round(warm_up * steps))
    return min((step + 1) / rising, (steps + 1 - step) / (steps + 2 - rising))
