"""Two sets as one table: the rows of the first, and then those of the second."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
from critickit.data.columns import Column
from critickit.data.contents import content_of, is_mostly_unique
from critickit.data.dates import Dates
from critickit.data.index import SampleIndex
from critickit.data.matrices import shapes_fit
from critickit.data.missing_codes import MissingCodes
from critickit.data.reading import read
from critickit.data.schema import Field, inferred
from critickit.data.tables import Table

#: Significant digits that survive a little arithmetic, in each type of float.
DIGITS: dict[Any, int] = {np.float16: 4, np.float32: 7, np.float64: 12}
LONGEST_EXAMPLE = 30
#: Of such a column only the gaps and the repeats are compared, and no value is quoted.
_NAMING = ("id", "row numbers", "contact")
_HOLDS = {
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
    #: The columns that name the rows of either set.
    ids: list[Hashable] = field(default_factory=list)


def join(
    before: Any, after: Any, sides: tuple[str, str], features: Any, roles: Mapping[str, Any]
) -> Joined:
    """Columns are matched by name. Errors call the two sets by their ``sides``."""
    sets = before, _in_order_of(before, after)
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

    parts, notes = _matched(sets, (first, second), sides)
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
    """The coarsest type that holds these numbers, unless they are so round that any would."""
    some = values[~np.isnan(values)]
    for dtype in (np.float16, np.float32):
        with np.errstate(over="ignore"):
            if (some[:100] == some[:100].astype(dtype)).all() and (
                some == some.astype(dtype)
            ).all():
                digits = np.frexp(some)[0] * 2 ** (np.finfo(dtype).nmant - 1)
                telling = (digits % 1 != 0) & ((some * 8 % 1 != 0) | (np.abs(some) > 2**24))
                if telling.any():
                    return dtype
    return np.float64


def _in_order_of(before: Any, after: Any) -> Any:
    """A DataArray with its dimensions in the other's order, if they are the same ones."""
    labelled = isinstance(before, xr.DataArray) and isinstance(after, xr.DataArray)
    if labelled and set(before.dims[1:]) < set(after.dims):
        return after.transpose(..., *before.dims[1:])
    return after


def _joined_index(before: "pd.Index[Any]", after: "pd.Index[Any]") -> "pd.Index[Any]":
    """Indexes of unlike types fall back to positions."""

    def types(index: "pd.Index[Any]") -> list[tuple[str, object]]:
        levels = map(index.get_level_values, range(index.nlevels))
        return [(np.asarray(each[:1]).dtype.kind, each.inferred_type) for each in levels]

    joined = before.append(after)
    return joined if types(before) == types(after) == types(joined) else pd.RangeIndex(len(joined))


def _joined_arrays(before: Any, after: Any, sides: tuple[str, str]) -> Any:
    """Dask if either is, else sparse if either is, and in the coarser type of float."""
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


def _matched(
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
    """Each set's text is read by itself, since each may have its own format for dates or amounts.

    Classes and codes for a gap are then fitted on both.
    """
    wanted = set(table.names)
    first, second = (
        {each.name: each for each in part.typed([n for n in part.all_names if n in wanted])}
        for part in parts
    )
    lacking, retyped, ids, given = first.keys() ^ second.keys(), {}, [], {}
    for name in table.names:
        typed = first.pop(name, None), second.pop(name, None)
        sets = _parsed(typed)
        filled = [each for each in sets if each and not each.missing.all()]
        if any(each.content in _NAMING for each in filled) and not table.hand_picked:
            ids.append(name)
        if len(filled) < 2:
            model = next(filter(None, [*filled, *sets]))
            blanks = (_blank(model, own, len(part)) for own, part in zip(sets, parts, strict=True))
            column = _stacked(*blanks)
        elif _read_two_ways(filled, parts):
            column = inferred(*table.typed([name]), codes=False)
        else:
            old, new = _as_numbers(*filled), _as_numbers(*reversed(filled))
            if len(set(types := (_holds(old), _holds(new)))) > 1:
                retyped[name] = _shown(old, types[0]), _shown(new, types[1])
                old, new = map(_as_type, (old, new), retyped[name])
            column = _stacked(old, new)
        given[name] = _fitted(column, after, is_id=name in ids, contact=_is_contact(filled))
    return Joined(replace(table, given=given), after, lacking, retyped, ids)


def _parsed(typed: Sequence[Column | None]) -> list[Column | None]:
    """With numbers and dates in place of their text. One set may settle the other's date order."""
    columns = [each and inferred(each, codes=False) for each in typed]
    ways = [each.conversion for each in columns if each and isinstance(each.conversion, Dates)]
    settled = {way.formats for way in ways if isinstance(way, Dates) and not way.rival}
    for place, column in enumerate(columns):
        way = column and column.conversion
        if column and column.missing.all():  # blank text has no type
            continue
        if column and isinstance(way, Classes):
            columns[place] = replace(column.typed, content=column.content)
        elif column and isinstance(way, Dates) and way.rival:
            for each in (replace(way, rival=None), way.rival):
                if each.formats in settled:
                    columns[place] = Field(conversions=(each,)).read(column.typed)
    return columns


def _fitted(column: Column, after: Bools, *, is_id: bool, contact: bool) -> Column:
    """Both sets' column, with one spelling for each class and with gaps for its codes."""
    if column.kind == "text" and not (column.conversions or is_id or is_mostly_unique(column)):
        column = way.apply(column) if (way := Classes.fit(column)) else column
    if codes := not is_id and MissingCodes.fit(column):
        column = codes.apply(column)
    if column.kind in ("number", "embedding") and not is_id:
        column = replace(column, values=at_common_precision(column.values, after))
    return replace(column, content="contact" if contact else content_of(column))


def _is_contact(sets: list[Column]) -> bool:
    return any(each.content == "contact" for each in sets)


def _stacked(old: Column, new: Column) -> Column:
    """Two columns of one type, the second below the first."""
    strays = None
    if model := old.strays or new.strays:
        strays = _stacked(*(_blank(model, each.strays, len(each.values)) for each in (old, new)))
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
    fractional = isinstance(level, float) and level % 1 > 0
    return float(f"{np.float32(level):.{DIGITS[np.float32]}g}") if fractional else level


def _blank(model: Column, own: Column | None, rows: int) -> Column:
    """A set's own column or, if that has no values, gaps of the model's type."""
    if own and not own.missing.all():
        return own
    gaps = np.full((rows, *model.values.shape[1:]), np.nan)
    return replace(model, values=gaps, strays=own and own.strays)


def _read_two_ways(columns: list[Column], parts: list[Table]) -> bool:
    """Whether both are stored alike, and only their words made one classes, as K does of grades."""
    number, other = sorted(columns, key=lambda each: each.has_levels)
    if number.has_levels or not other.has_levels or _holds(other) != "text":
        return False
    dtypes = [part.frame[number.name].dtype for part in parts if part.frame is not None]
    return number.kind == "number" and (bool(number.conversions) or dtypes[0] == dtypes[1])


def _as_numbers(column: Column, other: Column) -> Column:
    """Numbered classes as their numbers, where the other set has them so."""
    if _holds(column) != "numbered classes" or other.kind not in ("number", "boolean"):
        return column
    return Column(column.name, other.kind, column.mapped(np.array(column.levels, np.float64)))


def _as_type(column: Column, holds: str) -> Column:
    """Values of unlike types have nothing to compare but their types."""
    return Column(column.name, "category", np.where(column.missing, np.nan, 0), (holds,))


def _shown(column: Column, holds: str) -> str:
    if holds == "text":
        return f"text such as {str(column.levels[column.counts.argmax()])[:LONGEST_EXAMPLE]!r}"
    return "True or False" if column.kind == "boolean" else holds


def _holds(column: Column) -> str:
    if column.fault:
        return "values that cannot be used"
    if column.kind == "embedding":
        return f"lists of {column.values.shape[1]:,} numbers"
    if column.levels and all(isinstance(level, Real) for level in column.levels):
        return "numbered classes"
    return _HOLDS[column.kind]
