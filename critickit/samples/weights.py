"""How many times each row counts."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from critickit.arguments import counted
from critickit.core.arrays import Bools, Floats
from critickit.report import Report
from critickit.samples.columns import LARGEST
from critickit.samples.labels import beside_table, one_a_row

_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}


def read_weights(weights: Any, data: Any, count: int) -> Floats | None:
    return None if weights is None else _checked(one_a_row("weights", weights, data, count))


def read_table_weights(
    weights: Any, data: Any, frame: pd.DataFrame, report: Report
) -> tuple[Floats | None, list[Hashable]]:
    """The weights, and the frame's column that holds them, if one does."""
    if weights is None:
        return None, []
    series, column = beside_table("weights", weights, data, frame, report)
    return _checked(series), column


def kept_weights(weights: Floats | None, kept: Bools) -> Floats | None:
    if weights is None:
        return None
    if not weights[kept].any():
        raise ValueError(
            "weights are zero in every row that has no missing value. Pass missing='keep'."
        )
    return weights[kept]


def _checked(series: "pd.Series[Any]") -> Floats:
    _refuse(series.isna().to_numpy(), "missing", "Fill them in; a row of weight 0 does not count.")
    if (content := pd.api.types.infer_dtype(series)) not in _NUMERIC:
        raise ValueError(f"weights must be numbers, not {content} values like {series.iloc[0]!r}.")
    values = series.to_numpy(np.float64, copy=True)
    _refuse(values < 0, "negative", "A weight says how many times its row counts.")
    _refuse(values > LARGEST, f"infinite, or beyond {LARGEST:g},", "Use finite weights.")
    if not values.any():
        raise ValueError("weights are all zero, so no row counts. Give some a positive weight.")
    return values


def _refuse(faulty: Bools, fault: str, remedy: str) -> None:
    if faulty.any():
        raise ValueError(
            f"weights are {fault} in {counted(int(faulty.sum()), 'row')}, first at position "
            f"{faulty.argmax()}. {remedy}"
        )
