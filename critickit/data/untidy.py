"""Warnings of columns that can be read, but probably do not say what their owner thinks."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import compress

import numpy as np

from critickit.core.arrays import Matrix
from critickit.core.blocks import VALUES_PER_BLOCK
from critickit.core.parallel import slices
from critickit.data.columns import Column
from critickit.data.outliers import dense_sample, whole_column
from critickit.data.sentinels import Pile, doubt_about, may_hold_codes, piles
from critickit.data.texts import disguise
from critickit.report import Report

MOST_SHOWN_SPELLINGS = 3
MOST_SPELT_LEVELS = 10_000


def warn_of_untidy(columns: Sequence[Column], report: Report) -> None:
    """Codes for missing, several spellings of a class, and quantities or dates as text.

    The columns must hold every row, since the warnings count positions in them.
    """
    _warn_of_codes(columns, report)
    for column in columns:
        if column.kind == "text" and (hidden := disguise(column.levels)):
            text = f"Column {column.name!r} counts as unrelated classes, but holds {hidden}."
            report.warn("text", text, columns=[column.name])
        else:
            warn_of_spellings(column, report)


def warn_of_codes_in_matrix(matrix: Matrix, names: Sequence[Hashable], report: Report) -> None:
    """Only the columns in which a sample shows a code are read whole."""
    if (sample := dense_sample(matrix)) is None:
        return
    suspects = [
        Column(names[place], "number", whole_column(matrix, place))
        for place in np.flatnonzero(may_hold_codes(sample)).tolist()
        if _codes(Column(names[place], "number", sample[:, place]))
    ]
    _warn_of_codes(suspects, report)


def warn_of_spellings(column: Column | None, report: Report) -> None:
    if column is None or not 1 < len(column.levels) <= MOST_SPELT_LEVELS:
        return
    spellings = defaultdict(list)
    for code, level in enumerate(column.levels):
        spellings[_plainly(str(level))].append(code)
    if not (groups := [codes for codes in spellings.values() if len(codes) > 1]):
        return
    counts = np.bincount(column.codes[~column.missing], minlength=len(column.levels))
    groups = [sorted(codes, key=lambda code: -counts[code]) for codes in groups]
    shown = [_spelt_out([column.levels[code] for code in codes]) for codes in groups]
    rest = len(shown) - MOST_SHOWN_SPELLINGS
    report.warn(
        "spellings",
        f"Column {column.name!r} has classes that differ only in capitals, spaces or small marks "
        f"({'; '.join(shown[:MOST_SHOWN_SPELLINGS])}{f'; and {rest:,} more' * (rest > 0)}): if "
        "they mean the same, give them one spelling (Series.replace).",
        np.flatnonzero(np.isin(column.codes, [code for codes in groups for code in codes[1:]])),
        [column.name],
    )


def _plainly(text: str) -> str:
    """Without capitals, invisible characters, extra spaces or a closing full stop."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    visible = spaced if spaced.isprintable() else "".join(filter(str.isprintable, spaced))
    return visible.removesuffix(".") or visible


def _spelt_out(levels: list[object]) -> str:
    """Accents that are stored in two ways look alike, so they are shown by their escapes."""
    look_alike = len({unicodedata.normalize("NFC", repr(each)) for each in levels}) < len(levels)
    return " and ".join(map(ascii if look_alike else repr, levels[:5]))


def _warn_of_codes(columns: Sequence[Column], report: Report) -> None:
    numbers = [column for column in columns if not column.levels and column.values.ndim == 1]
    holders: dict[Pile, list[Column]] = defaultdict(list)
    rows = len(numbers[0].values) if numbers else 1
    for part in slices(len(numbers), max(VALUES_PER_BLOCK // rows, 1)):
        block = np.array([column.values for column in numbers[part]]).T
        for column in compress(numbers[part], may_hold_codes(block)):
            for pile in _codes(column):
                holders[pile].append(column)
    for pile, having in holders.items():
        report.add(doubt_about(pile, having))


def _codes(column: Column) -> list[Pile]:
    return [pile for pile in piles(column) if pile.kind == "code"]
