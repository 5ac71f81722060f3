"""The paper's DP matching: steps weighted 1, 2, 1, and the total divided by I + J."""

import numpy as np

from shroudcam.filters.gestures.series import Floats


def dp_score(series: Floats, reference: Floats) -> float:
    """Both are time × measure, and are matched whole. Smaller is more alike."""
    return float(_prefix_scores(series[None], reference[None])[-1, 0, 0])


def ending_scores(series: Floats, references: Floats) -> Floats:
    """For each of several series and each reference, the `dp_score` of the closing stretch that fits best.

    Matching backwards from the newest sample tries every start at once, each with its own I + J.
    A stretch is at least half as long as the reference: a shorter series scores infinity.
    """
    scores = _prefix_scores(series[:, ::-1], references[:, ::-1])
    best: Floats = scores[references.shape[1] // 2 - 1 :].min(axis=0, initial=np.inf)
    return best


def _prefix_scores(series: Floats, references: Floats) -> Floats:
    """g(i, J) / (i + J), as i × series × reference."""
    ours, theirs = (np.ascontiguousarray(item.T, np.float32) for item in (series, references))
    # j × i × series × reference, and a measure at a time: NumPy is slow along short axes.
    distances = np.zeros((theirs.shape[1], *ours.shape[1:], theirs.shape[2]), np.float32)
    for our, their in zip(ours, theirs, strict=True):
        distances += np.abs(our[None, :, :, None] - their[:, None, None, :])
    running = distances.cumsum(axis=1)
    totals: Floats = running[0] + distances[0, 0]
    for row, along in zip(distances[1:], running[1:], strict=True):
        entered = totals + row
        entered[1:] = np.minimum(entered[1:], totals[:-1] + 2 * row[1:])
        # Steps along the row cost its running sum, so the cheapest entry is a running minimum.
        totals = along + np.minimum.accumulate(entered - along)
    lengths: Floats = np.arange(1.0, series.shape[1] + 1) + references.shape[1]
    return totals / lengths[:, None, None]
