"""A comparison as the widget shows it."""

import numpy as np

from critickit.arguments import counted
from critickit.comparison import verdict as words
from critickit.comparison.columns import ColumnChange
from critickit.comparison.comparison import STANDS_OUT, Comparison
from critickit.comparison.examples import reasons, row_text
from critickit.comparison.mmd import nearest_across
from critickit.core.arrays import Bools, Ints
from critickit.data.columns import Column
from critickit.data.contents import is_mostly_unique
from critickit.data.facts import Values
from critickit.data.formatting import figure
from critickit.data.group_stats import differences
from critickit.data.histograms import Bars, bars
from critickit.data.statements import Sides
from critickit.widgets.comparison.protocol import ColumnRow, Columns, Example, Verdict
from critickit.widgets.parts import colouring
from critickit.widgets.parts.cards import Cards, paged
from critickit.widgets.parts.protocol import Colours, spread

COLUMNS_PER_PAGE = 30
MOST_REASONS = 3
MOST_IN_OTHERS = 0.6
PLACES = (0, 0.28, 0.45, 0.5, 0.55, 0.72, 1)
MARKED_PLACES = (0, 0.28, 0.5, 0.72, 1)


def verdict(found: Comparison) -> Verdict:
    return {
        "sentence": words.verdict(found),
        "basis": f"{sizes_text(found)} · the p-value is {p_text(found)}",
        "differs": found.rest_differs,
        "before": found.sides.before,
        "after": found.sides.after,
        "now": found.sides.now,
    }


def sizes_text(found: Comparison) -> str:
    """The sets' sizes in words, such as "200 rows before, 300 after, in 50 groups"."""
    (n, m), blocks = np.bincount(found.after).tolist(), found.pair.blocks
    after = "after" if found.sides == Sides() else found.sides.now
    text = f"{counted(n, 'row')} {found.sides.then}, {m:,} {after}"
    if blocks.codes is None:
        return text
    return f"{text}, in {counted(len(np.unique(blocks.codes)), blocks.noun)}"


def p_text(found: Comparison) -> str:
    """The p-value, which is only a bound where no permutation reached the true split."""

    def text(p_value: float) -> str:
        least = round(p_value * (found.pair.options.permutations + 1)) == 1
        return f"{figure(p_value, 2)}{' or less' * least}"

    rest = found.set_aside and len(found.set_aside) < len(found.columns)
    return text(found.p_value) + f" ({text(found.rest_p_value)} for the rest)" * bool(rest)


def colours(found: Comparison, name: str) -> Colours:
    if name == "source":
        return colouring.classes(found.after.astype(np.intp), tuple(found.sides))
    # The ramp bends at fixed values, so that what chance gives stays pale in every comparison.
    top = max(float(np.abs(found.change).max()), 2.0 * STANDS_OUT)
    sizes = [STANDS_OUT / 2, STANDS_OUT, top]
    values = [*(-size for size in reversed(sizes)), 0, *sizes]
    knots = list(zip(PLACES, values, strict=True))
    ends = (f"less common {found.sides.now}", f"more common {found.sides.now}")
    return colouring.ramp("diverging", found.change, knots, MARKED_PLACES, ends)


def columns(found: Comparison, page: int) -> Columns:
    paging, shown = paged("columns", len(found.columns), page, COLUMNS_PER_PAGE)
    changes = found.columns[shown.start : shown.stop]
    wholes = found.pair.whole([each.place for each in changes])
    rows = [_column_row(found, *each) for each in zip(changes, wholes, strict=True)]
    return {"paging": paging, "rows": rows, "link": words.correlation_text(found)}


def galleries(found: Comparison, cards: Cards, *sides: Ints) -> list[list[Example]]:
    return [[example(found, cards, row) for row in rows.tolist()] for rows in sides]


def example(found: Comparison, cards: Cards, row: int) -> Example:
    nearest = nearest_across(found.features.values, found.after, row)
    told = abs(found.change[row]) >= STANDS_OUT and cards.previewer.features_speak
    return {
        "card": cards.card(row),
        "change": float(found.change[row]),
        "text": row_text(found, row),
        "reasons": reasons(found, row, MOST_REASONS) if told else [],
        "nearest": cards.card(nearest),
        "contrast": cards.contrast(row, nearest),
        "same": not differences(found.features, row, nearest, 1)[0].difference,
    }


def _column_row(found: Comparison, change: ColumnChange, column: Column) -> ColumnRow:
    return {
        "spread": spread(change.name, change.text, _bars(column, found.after)),
        "effect": change.effect if change.changed else None,
        "aside": change in found.set_aside,
    }


def _bars(column: Column, after: Bools) -> Bars:
    """A column's histogram after and before, or an empty one where it would show nothing."""
    if column.kind != "embedding" and not is_mostly_unique(column):
        whole = Values(column, np.arange(len(after)))
        drawn = bars(whole.take(after), whole.take(~after), whole)
        # Of very many classes, the bar for "the others" would be all there is to see.
        pooled = drawn.kind == "classes" and len(drawn.labels) < len(whole.distinct)
        if not pooled or min(drawn.own[-1], drawn.other[-1]) < MOST_IN_OTHERS:
            return drawn
    return Bars("bins", [], np.empty(0), np.empty(0))
