"""An odd value and its prediction, in words."""

import math
from collections.abc import Iterator

from critickit.arguments import counted
from critickit.auditing.finding import Finding
from critickit.core.arrays import Floats, Ints
from critickit.core.audit.odd_cells import RARE_ZEROS
from critickit.data.columns import Column


def expected_text(column: Column, value: float, expected: float) -> str:
    """With no more digits than a prediction deserves, and enough to tell it from the value."""
    if column.kind == "number":
        return _short(expected, _digits(value, expected))
    if column.kind in ("date", "duration"):
        miss = abs(value - expected)
        unit = 86400 if miss > 3 * 86400 else 60 if miss > 600 else 1 if miss > 10 else 1e-3
        expected = round(expected / unit) * unit
    return column.text(expected)


def value_findings(
    column: Column, rows: Ints, expected: Floats, excess: Floats, *, alone: bool
) -> Iterator[Finding]:
    """``excess`` is each row's oddness over the bar, and ``alone`` that no other column varies."""
    name = column.name if isinstance(column.name, str) else f"Column {column.name}"
    source = "a usual value is" if alone else "the other columns suggest"
    zeros = int((column.values == 0).sum()) if column.kind == "number" else 0
    rare_zeros = 1 < zeros <= RARE_ZEROS * len(column.values)
    for row, guess, times in zip(rows.tolist(), expected.tolist(), excess.tolist(), strict=True):
        value = float(column.values[row])
        shown = column.text(value)
        if column.kind == "number":
            shown = _short(value, _digits(value, guess) + 1)
        if value == 0 and rare_zeros:
            shown += f" here and in {counted(zeros - 1, 'other row')}"
        text = f"{name} is {shown}, where {source} {expected_text(column, value, guess)}."
        yield Finding("value", row, text, math.log2(times), ("value", column.name, value))


def _digits(value: float, expected: float) -> int:
    """Three significant digits, or as many as show a tenth of the miss."""
    miss = max(abs(value - expected), 1e-150)
    return int(min(math.log10(max(abs(expected) / miss, 10)) + 2, 9))


def _short(value: float, digits: int) -> str:
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:.{digits}g}"
