"""Two sets as one table: the rows of the first, and then those of the second."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from critickit.arguments import counted, joined, listed
from critickit.core.arrays import Bools, Floats
from critickit.core.blocks import is_lazy
from critickit.data import frames
from critickit.data.classes import Classes
from critickit.data.columns import Column, Conversion
from critickit.data.contents import content_of, is_mostly_unique
from critickit.data.dates import Dates
from critickit.data.index import SampleIndex
from critickit.data.matrices import shapes_fit
from critickit.data.quantities import Quantities, unit_ratio
from critickit.data.reading import read
from critickit.data.schema import decoded, inferred
from critickit.data.spreadsheets import without_totals
from critickit.data.tables import Table
from critickit.data.usable import IDENTIFYING

#: Significant digits that survive a little arithmetic, in each type of float.
DIGITS: dict[Any, int] = {np.float16: 4, np.float32: 7, np.float64: 12}
LONGEST_EXAMPLE = 30
_TYPES = {
    "number": "numbers",
    "boolean": "numbers",
    "date": "dates",
    "time": "times of day",
    "duration": "durations",
    "category": "text",
    "text": "text",
}


@dataclass(frozen=True, eq=False)
class Joined:
    table: Table
    #: For each row, whether it belongs to the second set.
    after: Bools
    #: The columns that one set does not have. They are missing in all of its rows.
    lacking: set[Hashable] = field(default_factory=set)
    #: The columns whose type differs, with what each set holds.
    retyped: Mapping[Hashable, tuple[str, str]] = field(default_factory=dict)
    #: The columns that name the rows of either set. Only their gaps and repeats are compared.
    ids: list[Hashable] = field(default_factory=list)


def join(
    before: Any, after: Any, sides: tuple[str, str], features: Any, roles: Mapping[str, Any]
) -> Joined:
    """Stack two sets into one table, matching columns by name. Errors name them by ``sides``."""
    sets = before, frames.transposed(after, frames.sample_dims(before))
    first, second = (read(data, argument=side) for data, side in zip(sets, sides, strict=True))
    for side, table in zip(sides, (first, second), strict=True):
        if len(table) < 2:
            raise ValueError(
                f"{side} has {counted(len(table), 'row')}, and a comparison needs two."
            )
    is_after = np.arange(len(first) + len(second)) >= len(first)
    roles = {
        role: np.concatenate([each.coordinates[given].values for each in (first, second)])
        if first.is_coordinate(given) and second.is_coordinate(given)
        else given
        for role, given in roles.items()
    }

    index = _joined_index(first.index.given, second.index.given)
    if all(each.frame is None and not each.has_names for each in (first, second)):
        table = read(_joined_arrays(first.array, second.array, sides), roles, features)
        labelled = all(isinstance(data, xr.DataArray) for data in sets)
        return Joined(
            replace(table, index=SampleIndex.whole(index)) if labelled else table, is_after
        )

    parts, notes = _matched_by_name(sets, (first, second), sides)
    for side, part in zip(sides, parts, strict=True):
        for role, given in roles.items():
            if given is not False and part.is_name(given):
                frames.find_columns(part.all_names, given, f"{role}, in {side}")
    frame = pd.concat([part.frame for part in parts], ignore_index=True).set_axis(index)
    table = read(frame, roles, features)
    table.report.notes += notes
    return _joined_columns(replace(table, tabular=first.tabular or second.tabular), parts, is_after)


def at_common_precision(values: Floats, after: Bools) -> Floats:
    """Both sets' numbers at the coarser precision, so that 3 × 0.1 equals a float32's 0.3."""
    types = {_precision(values[rows]) for rows in (~after, after)}
    # Halved doses, such as 39.0625, look like float16, and rounding both sets only loses digits.
    coarser = np.float64 if types == {np.float16} else min(types, key=DIGITS.__getitem__)
    with np.errstate(all="ignore"):
        coarse = values.astype(coarser).astype(np.float64)
        scale = 10 ** (DIGITS[coarser] - 1 - np.floor(np.log10(np.abs(coarse))))
        rounded = np.rint(coarse * scale) / scale
    # Whole numbers keep every digit, and what the coarser type cannot hold stays as it is.
    held = np.isfinite(rounded)
    return np.where(held & (coarse % 1 != 0), rounded, np.where(held, coarse, values))


def _precision(values: Floats) -> Any:
    """Infer the float type that these numbers were stored in. Round numbers give float64."""
    present = values[~np.isnan(values)]
    for dtype in (np.float16, np.float32):
        with np.errstate(over="ignore"):  # a hundred values rule most columns out at once
            if any((some != some.astype(dtype)).any() for some in (present[:100], present)):
                continue
        uses_last_bits = np.frexp(present)[0] * 2 ** (np.finfo(dtype).nmant - 1) % 1 != 0
        if (uses_last_bits & ((present * 8 % 1 != 0) | (np.abs(present) > 2**24))).any():
            return dtype
    return np.float64


def _joined_index(before: "pd.Index[Any]", after: "pd.Index[Any]") -> "pd.Index[Any]":
    """Concatenate two indexes, or fall back to positions if their types differ."""

    def types(index: "pd.Index[Any]") -> list[tuple[str, object]]:
        levels = map(index.get_level_values, range(index.nlevels))
        return [(np.asarray(each[:1]).dtype.kind, each.inferred_type) for each in levels]

    joined = before.append(after)
    return joined if types(before) == types(after) == types(joined) else pd.RangeIndex(len(joined))


def _joined_arrays(before: Any, after: Any, sides: tuple[str, str]) -> Any:
    """Stack two arrays: lazily or sparsely if either is so, and in the coarser type of float."""
    shapes, arrays = (before.shape[1:], after.shape[1:]), [before, after]
    if not shapes_fit(*shapes):
        raise ValueError(
            f"The rows of {sides[0]} are shaped {shapes[0]}, and those of {sides[1]} {shapes[1]}, "
            "so they have nothing in common. Prepare both alike, with one vectoriser or model."
        )
    if {before.dtype.type, after.dtype.type} == {np.float32, np.float64}:
        arrays = [each.astype(np.float32) for each in arrays]
    if any(map(sparse.issparse, arrays)):
        if any(map(is_lazy, arrays)):
            raise TypeError("One set is sparse and the other a Dask array. Pass both as one kind.")
        return sparse.vstack([sparse.csr_array(a.reshape((a.shape[0], -1))) for a in arrays], "csr")
    return np.concatenate([a.reshape((a.shape[0], *max(shapes, key=len))) for a in arrays])


def _matched_by_name(
    sets: tuple[Any, Any], tables: tuple[Table, Table], sides: tuple[str, str]
) -> tuple[list[Table], list[str]]:
    """Both sets as frames, and any note. A set without column names takes those of the other."""
    first, second = map(frames.frame_of, sets, sides)
    named, notes = [table.has_names for table in tables], []
    # A lone Series is one column, whatever it is called.
    if not all(named) or all(isinstance(data, pd.Series) for data in sets):
        if first.shape[1] != second.shape[1]:
            raise ValueError(
                f"{sides[0]} has {counted(first.shape[1], 'column')} and {sides[1]} has "
                f"{second.shape[1]:,}, and without names on both sides they cannot be matched. "
                "Pass two tables."
            )
        if named[0] != named[1]:
            notes.append(f"Matched the columns by their order, as {sides[named[0]]} has no names.")
        names = (second if named[1] and not named[0] else first).columns
        first, second = first.set_axis(names, axis=1), second.set_axis(names, axis=1)
    if renamed := frames.match_names(first.columns, second.columns):
        second = second.rename(columns=renamed)
        pairs = joined((f"{new!r} with {old!r}" for new, old in renamed.items()), 3)
        notes.append(f"Matched the columns {pairs}.")
    if not first.columns.isin(second.columns).any():
        causes = [table.misread for table in tables if table.misread]
        raise ValueError(
            f"The sets have no column in common: {sides[0]} has {listed(first.columns)}, and "
            f"{sides[1]} has {listed(second.columns)}. {[*causes, 'They are matched by name.'][0]}"
        )
    return [read(first), read(second)], notes


def _joined_columns(table: Table, parts: list[Table], after: Bools) -> Joined:
    """Stack each column, parsing each set alone, since their dates or amounts may differ in format.

    Spellings of classes and missing-value codes are then fitted on both sets together.
    """
    wanted = set(table.names)
    first, second = (
        {each.name: each for each in part.typed([n for n in part.all_names if n in wanted])}
        for part in parts
    )
    lacking, retyped, ids, columns = first.keys() ^ second.keys(), {}, [], []
    for name in table.names:
        sets = _parsed((first.pop(name, None), second.pop(name, None)))
        filled = [each for each in sets if each and not each.missing.all()]
        contents = {each.content for each in filled}
        if contents & IDENTIFYING and not table.hand_picked:
            ids.append(name)
        if len(filled) < 2:
            model = next(filter(None, [*filled, *sets]))
            column = _stacked(*map(partial(_or_gaps, model), sets, map(len, parts)))
        elif _is_number_in_one_set(filled, parts):
            column = inferred(*table.typed([name]), codes=False)
        else:
            old, new = _as_numbers(*filled), _as_numbers(*reversed(filled))
            if _type(old) != _type(new):
                retyped[name] = _type_text(old), _type_text(new)
                old, new = _as_type(old), _as_type(new)
            column = _stacked(old, new)
        column = column if name in ids else _fitted(column, after)
        content = "contact" if "contact" in contents else content_of(column)
        columns.append(replace(column, content=content))
    for rows in (slice(len(parts[0])), slice(len(parts[0]), None)):
        columns = without_totals(columns, table.report, rows)
    given = {column.name: column for column in columns}
    return Joined(replace(table, given=given), after, lacking, retyped, ids)


def _parsed(typed: Sequence[Column | None]) -> list[Column | None]:
    """Parse each set's text into numbers or dates, but leave the spellings of classes unmerged."""
    old, new = (each and inferred(each, codes=False) for each in typed)
    if old and new:
        new = _read_like(new, old.conversion)
        old = _read_like(old, new.conversion)
    return [
        replace(each.typed, content=each.content)
        if each and isinstance(each.conversion, Classes) and not each.missing.all()
        else each
        for each in (old, new)
    ]


def _read_like(column: Column, other: Conversion | None) -> Column:
    """Convert to the other set's unit, or take its day-month order if this set's is ambiguous."""
    own = column.conversion
    if isinstance(own, Dates) and own.rival and isinstance(other, Dates) and not other.rival:
        for way in (replace(own, rival=None), own.rival):
            if way.formats == other.formats:
                return way.apply(column.typed)
    if isinstance(own, Quantities) and isinstance(other, Quantities):
        ratio = unit_ratio(own.unit, other.unit)
        if ratio > 0 and own.unit != other.unit:
            return replace(column, values=column.values * ratio, conversions=(other,))
    return column


def _fitted(column: Column, after: Bools) -> Column:
    """Merge a stacked column's spellings, blank its missing-value codes and align its precision."""
    if column.kind == "text" and not (column.conversions or is_mostly_unique(column)):
        column = way.apply(column) if (way := Classes.fit(column)) else column
    if (column := decoded(column)).kind in ("number", "embedding"):
        return replace(column, values=at_common_precision(column.values, after))
    return column


def _stacked(old: Column, new: Column) -> Column:
    """Concatenate two columns of one type, with the union of their levels."""
    strays = None
    if model := old.strays or new.strays:
        strays = _stacked(*(_or_gaps(model, each.strays, len(each.values)) for each in (old, new)))
    if not old.has_levels:
        kind = old.kind if old.kind == new.kind else "number"
        values, ways = np.concatenate([old.values, new.values]), old.conversions + new.conversions
        ways = tuple(dict.fromkeys(ways))  # for the notes
        return Column(old.name, kind, values, zone=old.zone, strays=strays, conversions=ways)
    keys = [[_level_key(level) for level in each.levels] for each in (old, new)]
    codes = {key: code for code, key in enumerate(dict.fromkeys([*keys[0], *keys[1]]))}
    recoded = [
        c.mapped(np.array([codes[k] for k in own])) for c, own in zip((old, new), keys, strict=True)
    ]
    order = old.order if codes.keys() <= set(old.order) else ()
    return Column(old.name, old.kind, np.concatenate(recoded), tuple(codes), order, fault=old.fault)


def _level_key(level: Any) -> Any:
    """Round a fractional class to float32's digits, so that it matches across the sets."""
    fractional = isinstance(level, float) and level % 1 > 0
    return float(f"{np.float32(level):.{DIGITS[np.float32]}g}") if fractional else level


def _or_gaps(model: Column, own: Column | None, rows: int) -> Column:
    """A set's own column or, if that has no values, gaps of the model's type."""
    if own and not own.missing.all():
        return own
    gaps = np.full((rows, *model.values.shape[1:]), np.nan)
    return replace(model, values=gaps, strays=own and own.strays)


def _is_number_in_one_set(columns: list[Column], parts: list[Table]) -> bool:
    """Whether both are stored alike, but a word (K among grades) made only one categorical."""
    number, other = sorted(columns, key=lambda each: each.has_levels)
    if number.has_levels or not other.has_levels or _type(other) != "text":
        return False
    dtypes = [part.frame[number.name].dtype for part in parts if part.frame is not None]
    return number.kind == "number" and (bool(number.conversions) or dtypes[0] == dtypes[1])


def _as_numbers(column: Column, other: Column) -> Column:
    """Convert classes that are numbers to a numeric column, if the other set's is numeric."""
    if _type(column) != "numbered classes" or other.kind not in ("number", "boolean"):
        return column
    return Column(column.name, other.kind, column.mapped(np.array(column.levels, np.float64)))


def _as_type(column: Column) -> Column:
    """Reduce a column to one class named after its type, since unlike types cannot be compared."""
    values = np.where(column.missing, np.nan, 0)
    return Column(column.name, "category", values, (_type_text(column),))


def _type_text(column: Column) -> str:
    if _type(column) == "text":
        return f"text such as {str(column.levels[column.counts.argmax()])[:LONGEST_EXAMPLE]!r}"
    return "True or False" if column.kind == "boolean" else _type(column)


def _type(column: Column) -> str:
    if column.fault:
        return "values that cannot be used"
    if column.kind == "embedding":
        return f"lists of {column.width:,} numbers"
    if column.levels and all(isinstance(level, Real) for level in column.levels):
        return "numbered classes"
    return _TYPES[column.kind]
