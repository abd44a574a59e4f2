"""The probability that an entity is right: a logistic function of how clear its tags were."""

import numpy as np

from .tags import BEGIN, END, INSIDE, SINGLE, label_count, tag_index

# For the first columns of `evidence`, as they fit five corpora. Training fits them to the dev data,
# along with those of the last columns, which say what the label is.
DEFAULT_WEIGHTS = (0.2, 0.3, 0.24, 0.0, -0.5, 0.2, -0.5)
_CLEAREST = 12.0  # a margin above this says nothing more


def evidence(scores: np.ndarray, entities: np.ndarray, added: np.ndarray) -> np.ndarray:
    """A row for each of `entities` (first word, the word after the last, label).

    `added` marks those from the document pass. A word's margin is its tag's lead over the best
    other tag.
    """
    if not len(entities):
        return np.zeros((0, len(DEFAULT_WEIGHTS) + label_count(scores)))
    starts, ends, labels = entities.T
    sizes = ends - starts
    firsts = sizes.cumsum() - sizes
    parts = np.full(sizes.sum(), INSIDE)
    parts[firsts], parts[firsts + sizes - 1] = BEGIN, END
    parts[firsts[sizes == 1]] = SINGLE
    each = np.arange(len(parts))
    rows, tags = (
        scores[each + (starts - firsts).repeat(sizes)],
        tag_index(labels.repeat(sizes), parts),
    )
    own = rows[each, tags]
    gains = np.add.reduceat(own - rows[:, 0], firsts).clip(-_CLEAREST, _CLEAREST)
    rows[each, tags] = -np.inf
    margins = (own - rows.max(axis=1)).clip(-_CLEAREST, _CLEAREST)
    least, mean = np.minimum.reduceat(margins, firsts), np.add.reduceat(margins, firsts) / sizes
    columns = (np.ones(len(sizes)), least, gains, mean, np.log(sizes), added, added * least)
    return np.hstack([np.array(columns).T, labels[:, None] == np.arange(label_count(scores))])


def probabilities(evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A column that has no weight counts for nothing."""
    return 1 / (1 + np.exp(-(evidence[:, : len(weights)] * weights).sum(axis=1)))
