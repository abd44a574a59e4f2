"""95% intervals, by resampling documents."""

from typing import Any

import numpy as np

from nersmith.evaluation.comparison import Comparison

RESAMPLES = 1_000
_MOST_BLOCKS = 2_000  # more documents are resampled in blocks, so that the cost stays flat
_Z = 1.96


def intervals(results: list[Comparison], labels: list[str]) -> list[dict[str, list[float]]]:
    """For each label and then for all, the bounds of p, r and f.

    Resampling sees no doubt in ten right out of ten, so each is at least Wilson's interval.
    """
    counts = _counts(results, labels)
    resampled = _resampled(counts)
    # A resample that happens to have none of a label says nothing of it.
    shares = np.where(_trials(resampled) > 0, _prf(resampled), _prf(counts.sum(axis=0)))
    low, high = np.quantile(shares, (0.025, 0.975), axis=0)
    right, trials = counts.sum(axis=0)[:, 0], _trials(counts.sum(axis=0))
    centre = right[:, None] + _Z**2 / 2
    spread = _Z * np.sqrt(right[:, None] * (1 - right[:, None] / np.maximum(trials, 1)) + _Z**2 / 4)
    low = np.minimum(low, (centre - spread) / (trials + _Z**2))
    high = np.maximum(high, (centre + spread) / (trials + _Z**2))
    bounds = np.stack([low, high], axis=-1).clip(0, 1).round(4).tolist()
    return [dict(zip("prf", row, strict=True)) for row in bounds]


def differences(
    one: list[Comparison], other: list[Comparison], labels: list[str]
) -> list[dict[str, Any]]:
    """For each label and then for all, how far `one` leads in F1 on the same resamples."""
    counts = [_counts(results, labels) for results in (one, other)]
    scores = [_prf(table.sum(axis=0))[:, 2].tolist() for table in counts]
    ones, others = map(_resampled, counts)
    is_present = (_trials(ones) + _trials(others))[..., 2] > 0
    leads = np.where(is_present, (_prf(ones) - _prf(others))[..., 2], np.subtract(*scores))
    bounds = np.quantile(leads, (0.025, 0.975), axis=0).T.round(4).tolist()
    return [
        {"f": f, "other_f": other_f, "difference": f - other_f, "interval": interval}
        for f, other_f, interval in zip(*scores, bounds, strict=True)
    ]


def _counts(results: list[Comparison], labels: list[str]) -> np.ndarray:
    """Blocks x (labels and all) x (right, predicted, gold). A group's documents share a block."""
    columns = {label: column for column, label in enumerate(labels)}
    units: dict[object, int] = {}
    cells = []
    for number, compared in enumerate(results):
        block = units.setdefault(compared.document.group or number, len(units)) % _MOST_BLOCKS
        cells += [(block, columns[entity.label], 2) for entity in compared.gold]
        for found in compared.predictions:
            cells += [
                (block, columns[found.label], kind)
                for kind in (1, 0)[: 1 + compared.is_right(found)]
            ]
    counts = np.zeros((min(len(units), _MOST_BLOCKS), len(labels) + 1, 3))
    np.add.at(counts, tuple(np.array(cells, dtype=int).reshape(-1, 3).T), 1)
    counts[:, -1] = counts.sum(axis=1)
    return counts


def _resampled(counts: np.ndarray) -> np.ndarray:
    blocks = len(counts)
    times = np.random.default_rng(0).multinomial(blocks, [1 / blocks] * blocks, size=RESAMPLES)
    return np.tensordot(times, counts, 1)


def _trials(counts: np.ndarray) -> np.ndarray:
    """What precision, recall and F1 each divide by."""
    _, predicted, gold = np.moveaxis(counts, -1, 0)
    return np.stack([predicted, gold, (predicted + gold) / 2], axis=-1)


def _prf(counts: np.ndarray) -> np.ndarray:
    return counts[..., :1] / np.maximum(_trials(counts), 0.5)
