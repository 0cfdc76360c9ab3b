"""Chance-corrected agreement, from a table of items × categories that counts the raters who chose each.

Items with one rating are left out. Both measures are None when no item has two ratings or all ratings are the same.
"""

import numpy as np


def krippendorff_alpha(counts: np.ndarray) -> float | None:
    """Krippendorff's alpha for nominal data."""
    counts, raters, agreeing = pairable(counts)
    totals = counts.sum(0)
    if np.count_nonzero(totals) < 2:
        return None
    observed = np.average(agreeing, weights=raters)
    expected = (totals * (totals - 1)).sum() / (totals.sum() * (totals.sum() - 1))
    return float((observed - expected) / (1 - expected))


def fleiss_kappa(counts: np.ndarray) -> float | None:
    """Fleiss' kappa. statsmodels' version needs the same number of raters on every item, which studies rarely have."""
    counts, raters, agreeing = pairable(counts)
    if np.count_nonzero(counts.sum(0)) < 2:
        return None
    expected = ((counts / raters[:, None]).mean(0) ** 2).sum()
    return float((agreeing.mean() - expected) / (1 - expected))


def pairable(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The items with two ratings or more, how many each has, and the share of its pairs of ratings that agree."""
    counts = counts[counts.sum(1) >= 2]
    raters = counts.sum(1)
    return counts, raters, (counts * (counts - 1)).sum(1) / (raters * (raters - 1))
