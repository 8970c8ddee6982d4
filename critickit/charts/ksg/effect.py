"""The effect of k, as a dataset for its chart."""

import numpy as np

from critickit.charts.ksg.parts import Content, framed
from critickit.charts.ksg.rulers import named_ruler, number_ruler
from critickit.charts.ksg.scene import SMALL_LEFT
from critickit.information.estimate import Estimate
from critickit.information.explanation.curve import KS, Curve, estimators


def curve_content(curve: Curve, estimate: Estimate) -> Content:
    """Without a line, the chart keeps its frame and the usual ks, for a click to choose from."""
    options, points = estimate.options, sorted(curve.points.items())

    def column(name: str) -> np.ndarray:
        return np.array([options.in_units(found.get(name, np.nan)) for _, found in points])

    mi, error = column("mi"), column("std_error")
    heights = {"mi": mi, "low": mi - error, "high": mi + error}
    heights |= {name: column(name) for name in ("null_low", "null_high")}
    ks = [k for (_, k), _ in points]
    line = {"k": ks, "place": np.log(ks), "estimator": [name for (name, _), _ in points]}

    offered = sorted({*ks, *(() if curve.has_line else KS)})
    domain = (np.log(offered[0]) - 0.15, np.log(offered[-1]) + 0.15)
    across = named_ruler(domain, np.log(offered), [str(k) for k in offered], "k")
    everything = np.concatenate(list(heights.values()))
    low, high = np.nanmin(everything, initial=0), np.nanmax(everything, initial=0.05)
    up = number_ruler(low, 1.1 * high, f"MI ({options.units})")
    compared = estimators(estimate) if curve.has_line else []
    return framed("curve", across | {"slanted": False}, up, left=SMALL_LEFT, top=16) | Content(
        {"curve": line | heights},
        {
            "curve_keys": compared if len(compared) > 1 else [],
            "k": options.ks[0],
            "estimator": options.estimator,
        },
    )
