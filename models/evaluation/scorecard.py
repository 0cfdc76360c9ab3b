"""One system's results on one split, as data and as text for a terminal."""

from dataclasses import dataclass
from typing import Any, Self

from tabulate import tabulate

from models.evaluation.metrics import METRICS, measured
from models.evaluation.tallies import Tallies
from models.evaluation.uncertainty import Difference, Interval, compare, intervals


@dataclass(frozen=True)
class Scorecard:
    values: dict[str, float]
    intervals: dict[str, Interval]
    against: dict[str, Difference] | None  # against a baseline, if there is one

    @classmethod
    def of(cls, tallies: Tallies, baseline: Tallies | None = None) -> Self:
        return cls(measured(tallies), intervals(tallies), None if baseline is None else compare(tallies, baseline))

    def as_json(self) -> dict[str, Any]:
        data = dict.fromkeys(METRICS) | self.values | {"intervals": self.intervals}
        if self.against is None:
            return data
        return data | {"against": {key: difference._asdict() for key, difference in self.against.items()}}

    def as_text(self) -> str:
        header = ["Metric", "Score", "95% interval"]
        if self.against is not None:
            header += ["Difference", "95% interval", "p"]
        rows = [self._row(key)[: len(header)] for key in self.values]
        alignment = ["left", *["right"] * (len(header) - 1)]
        return tabulate(rows, header, "plain", disable_numparse=True, colalign=alignment)

    def _row(self, key: str) -> list[str]:
        metric = METRICS[key]

        def span(interval: Interval | None) -> str:
            return " to ".join(map(metric.show, interval)) if interval else ""

        row = [metric.label, metric.show(self.values[key]), span(self.intervals.get(key))]
        if not self.against or key not in self.against:
            return [*row, "", "", ""]
        gap, interval, p = self.against[key]
        return [*row, ("+" if gap > 0 else "") + metric.show(gap), span(interval), f"{p:.4f}" if p else ""]
