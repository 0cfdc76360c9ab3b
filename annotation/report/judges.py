"""The figures that only a judging model has: its scores, and how far it agrees with people."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from annotation.labels import Score
from annotation.questions import HIGHEST, LOWEST
from annotation.report.agreement import pairable
from annotation.report.intervals import critical_value
from annotation.report.records import Agreement, MeanScore
from annotation.report.votes import fill_study

_UNIT = ["study", "item", "system_a", "system_b", "criterion"]
_OUTCOMES = np.array([1, 0, -1])


def mean_scores(scores: Sequence[Score]) -> list[MeanScore]:
    groups = pd.DataFrame(scores, columns=Score._fields).groupby(["judge", "system", "criterion"], sort=False)
    return [_mean_score(judge, system, criterion, group) for (judge, system, criterion), group in groups]


def agreement_with_people(people: pd.DataFrame, models: pd.DataFrame) -> list[Agreement]:
    """For each judge and criterion, over the pairs that both it and included people voted on. Both are votes."""
    votes = pd.concat([people[(people.source == "human") & ~people.excluded], models], ignore_index=True)
    flipped = votes.system_a > votes.system_b
    votes = votes.assign(
        study=fill_study(votes.study),
        system_a=votes.system_a.mask(flipped, votes.system_b),
        system_b=votes.system_b.mask(flipped, votes.system_a),
        score=votes.score.mask(flipped, -votes.score),
    )
    human = votes[votes.source == "human"]
    counts = human.assign(**{f"n{outcome}": human.score == outcome for outcome in _OUTCOMES})
    counts = counts.groupby(_UNIT)[[f"n{outcome}" for outcome in _OUTCOMES]].sum()
    judged = votes[~votes.source.isin(["human", "identical"]) & ~votes.excluded].merge(counts.reset_index(), on=_UNIT)
    return [
        _agreement(judge, criterion, group.score.to_numpy(), group[counts.columns].to_numpy(float))
        for (judge, criterion), group in judged.groupby(["rater", "criterion"], sort=False)
    ]


def _agreement(judge: str, criterion: str, outcomes: np.ndarray, counts: np.ndarray) -> Agreement:
    """`counts` is pairs × (win, tie, lose): people's votes. Every pair weighs the same."""
    raters = counts.sum(1)
    chosen, shares = outcomes[:, None] == _OUTCOMES, counts / raters[:, None]
    observed, expected = float((chosen * shares).sum(1).mean()), float(chosen.mean(0) @ shares.mean(0))
    _, _, among = pairable(counts)
    kappa = (observed - expected) / (1 - expected) if expected < 1 else None
    return Agreement(
        judge, criterion, len(raters), 100 * observed, kappa, 100 * float(among.mean()) if len(among) else None
    )


def _mean_score(judge: str, system: str, criterion: str, scores: pd.DataFrame) -> MeanScore:
    """The interval is Student's, from the variance between dialogues."""
    mean = float(scores.score.mean())
    residuals = (scores.score - mean).groupby(scores.dialogue).sum()
    interval = None
    if (count := len(residuals)) > 1 and (spread := float(residuals @ residuals)) > 1e-12:
        margin = critical_value(count) * (spread * count / (count - 1)) ** 0.5 / len(scores)
        interval = max(mean - margin, LOWEST), min(mean + margin, HIGHEST)
    return MeanScore(judge, system, criterion, mean, interval, len(scores))
