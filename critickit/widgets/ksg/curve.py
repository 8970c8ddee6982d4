"""The estimate against k, for each estimator that applies."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from critickit.charts.ksg.assembly import Content
from critickit.information.estimate import Estimate
from critickit.information.options import ESTIMATORS, MOST_NEIGHBOURS
from critickit.widgets.ksg.axes import number_ruler, ruler

KS = (1, 2, 3, 5, 10, 20)
PERMUTATIONS = 39
#: Up to this many values, rows times columns, the bare curve is quick enough to come unasked.
QUICK = 6000


@dataclass(frozen=True)
class Curve:
    ks: list[int]
    columns: dict[str, list[Any]]
    #: Whether it has its error bars and its band.
    complete: bool

    @classmethod
    def if_quick(cls, estimate: Estimate) -> "Curve":
        columns = sum(len(each.columns) for each in estimate.problem.numeric)
        if 0 < columns * len(estimate.problem.index) <= QUICK:
            return cls.of(estimate, complete=False)
        return cls([], {}, complete=False)

    @classmethod
    def of(cls, estimate: Estimate, *, complete: bool) -> "Curve":
        points, options = estimate.problem.points, estimate.options
        fitting = [k for k in KS if 4 * points.smallest_part(k) <= len(points)]
        ks = sorted({*options.ks, *(k for k in fitting if k * len(points) <= MOST_NEIGHBOURS)})
        columns: dict[str, list[Any]] = {}
        for estimator in ESTIMATORS if estimate.method in ESTIMATORS else [options.estimator]:
            mi = points.mi(ks, estimator)
            nats = {"mi": mi}
            if complete:
                error = points.std_error(ks, estimator, options.seed)
                nats |= {"low": mi - error, "high": mi + error}
            if complete and points.z is None:
                null = points.null(ks, estimator, PERMUTATIONS, options.seed)
                nats["null_low"], nats["null_high"] = np.quantile(null, [0.025, 0.975], axis=1)
            line = {name: options.in_units(values) for name, values in nats.items()}
            line |= {
                "k": np.array(ks),
                "place": np.log(ks),
                "estimator": np.full(len(ks), estimator),
            }
            for name, values in line.items():
                columns.setdefault(name, []).extend(values.tolist())
        return cls(ks, columns, complete)

    def content(self, estimate: Estimate) -> Content:
        options, ks = estimate.options, self.ks or list(KS)
        names = ("mi", "low", "high", "null_low", "null_high")
        heights = [value for name in names for value in self.columns.get(name, [])]
        low, high = min([0, *heights]), max([0.05, *heights])
        places = np.log(ks)
        signals = {
            "curve_x": ruler((-0.15, places[-1] + 0.15), places, [str(k) for k in ks], "k"),
            "curve_y": number_ruler(low, 1.1 * high, f"MI ({options.units})", ticks=2),
            "curve_keys": list(ESTIMATORS) if self.ks and estimate.method in ESTIMATORS else [],
            "k": options.ks[0],
            "estimator": options.estimator,
        }
        if not self.ks:
            signals["curve_y"] = ruler((0, 1), [], [], f"MI ({options.units})")
        return Content({"curve": self.columns}, signals)
