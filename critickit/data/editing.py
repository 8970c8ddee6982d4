"""The user's table, kept as it came: its cells, what fits in them, and corrected copies of it."""

import inspect
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from critickit.arguments import listed
from critickit.data import frames, mending
from critickit.data.cells import cell_code, fitted, holds, plain, typical
from critickit.data.pairing import Pairing
from critickit.data.series import factorised, from_narwhals
from critickit.data.tables import Table

Mender = Callable[[Any, mending.Fixes, list[int]], Any]
#: For each column, the value that stood at each position and the one that replaces it.
Rewrites = Mapping[Hashable, Mapping[int, tuple[Any, Any]]]


@dataclass(frozen=True, eq=False)
class Original:
    """A private copy of the user's data, whose columns are addressed by their feature names."""

    _data: Any
    #: The function that corrects this type of data, preceded by any that it calls.
    _menders: tuple[Mender, ...]
    #: What that function calls each column, in their order.
    _keys: Mapping[Hashable, Hashable]
    #: The expression for the data in generated code, in terms of the user's variables.
    variable: str = "data"
    _typical: dict[Hashable, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Any) -> Self:
        menders = _menders(data)
        copy = menders[-1](data, {}, [])
        names: Sequence[Hashable]
        if menders[-1] is mending.mend_sparse:
            names = range(data.shape[1])
        elif isinstance(table := frames.as_narwhals(data), nw.DataFrame):
            names = table.columns
        else:
            names = list(frames.frame_of(data if frames.is_table(data) else copy, "data"))
        return cls(copy, menders, dict(zip(names, _keys(copy, len(names)), strict=True)))

    @classmethod
    def of_labels(cls, labels: Any, table: Table, name: Hashable) -> Self:
        """Keep labels that were passed separately, as an array in the order of the table's rows."""
        variable = "labels"
        if table.is_coordinate(labels):
            labels, variable = table.coordinates[labels], f"data[{labels!r}]"
        elif isinstance(labels, pd.Series | pd.DataFrame):
            pairing = Pairing()
            pairing.order("data", table.index.given, labelled=table.indexed)
            if not isinstance(rows := pairing.order("labels", labels.index, labelled=True), slice):
                labels, variable = labels.iloc[rows], "labels.loc[data.index]"
        return cls(mending.mend_array(labels, {}, []), (mending.mend_array,), {name: 0}, variable)

    def has(self, name: Hashable) -> bool:
        return name in self._keys

    def cells(self, name: Hashable, positions: Sequence[int]) -> list[Any]:
        """A column's cells at these positions, as plain Python values with None for a gap."""
        return self._read(self._data, name, positions)

    def fit(self, name: Hashable, value: Any) -> Any:
        """The value in the type of the column's cells."""
        like = self._like(name)
        try:
            return fitted(plain(value), like)
        except (ValueError, TypeError, ArithmeticError):
            raise ValueError(
                f"{value!r} does not fit column {name!r}, which holds {holds(like)}."
            ) from None

    def suggested(self, name: Hashable, value: Any) -> Any:
        """Fit an estimate to the column's type, first rounding it if the column holds integers."""
        whole = type(self._like(name)) is int and isinstance(value, float | np.floating)
        return self.fit(name, round(value) if whole else value)

    def check(self, values: Mapping[Hashable, Sequence[Any]]) -> None:
        """Refuse what a column's storage would not keep, such as 300 in a column of bytes.

        Each column's different values are written in the first rows of a copy, and read back.
        """
        trial = {name: dict(enumerate((None, new) for new in own)) for name, own in values.items()}
        try:
            with np.errstate(over="raise"):
                copy = self.mended(trial, [])
        except Exception as error:  # each library has errors of its own
            raise self._refusal(values) from error
        for name, own in values.items():
            kept = self._read(copy, name, range(len(own)))
            if not all(map(_is_kept, own, kept)) or self._order(name) != self._order(name, copy):
                raise self._refusal({name: own})

    def mended(self, rewrites: Rewrites, dropped: Sequence[int]) -> Any:
        """A copy with the new values, and without the rows at the ``dropped`` positions."""
        fixes = {
            self._keys[name]: {position: new for position, (_, new) in cells.items()}
            for name, cells in rewrites.items()
        }
        return self._menders[-1](self._data, fixes, list(dropped))

    def csv(self, rewrites: Rewrites, dropped: Sequence[int]) -> str:
        """``mended`` as the text of a file, with the index unless that only counts the rows."""
        table = self.mended(rewrites, dropped)
        if isinstance(foreign := frames.as_narwhals(table), nw.DataFrame):
            return foreign.write_csv()
        index = frames.frame_of(self._data, "data").index
        only_counts = index.equals(pd.RangeIndex(len(index))) and not any(index.names)
        return frames.frame_of(table, "data").to_csv(index=not only_counts)

    def fixes_code(self, rewrites: Rewrites, imports: set[str]) -> str:
        """The new values as a dict, a cell to a line. Users' text appears only through ``repr``."""
        lines = []
        for name, cells in rewrites.items():
            lines.append(f"    {cell_code(plain(self._keys[name]), imports)}: {{")
            lines += [
                f"        {position}: {cell_code(new, imports)},  # was {_remark(old)}"
                for position, (old, new) in sorted(cells.items())
            ]
            lines.append("    },")
        return "\n".join(["{", *lines, "}"]) if lines else "{}"

    @property
    def definitions(self) -> dict[str, str]:
        """The source of each function that ``mended`` runs, by its name. The last is called."""
        return {each.__name__: _source(each) for each in self._menders}

    def _like(self, name: Hashable) -> Any:
        if name not in self._typical:
            self._typical[name] = typical(self.cells(name, range(len(self._column(name)))))
        return self._typical[name]

    def _column(self, name: Hashable, data: Any = None) -> Any:
        """One column: a narwhals series for polars and Arrow, and otherwise a pandas series."""
        data, key = self._data if data is None else data, self._keys[name]
        if sparse.issparse(data):
            return pd.Series(data.tocsr()[:, [key]].toarray().ravel())
        if isinstance(table := frames.as_narwhals(data), nw.DataFrame):
            return table.get_column(str(key))
        if isinstance(data, pd.DataFrame):
            return data[key]
        return frames.frame_of(data, "data").iloc[:, list(self._keys).index(name)]

    def _read(self, data: Any, name: Hashable, positions: Sequence[int]) -> list[Any]:
        column = self._column(name, data)
        if isinstance(column, nw.Series):
            part = column[list(positions)]
            values = part.to_numpy() if part.dtype.is_float() else part.to_list()
        else:
            part = column.iloc[list(positions)]
            short = part.dtype.kind == "f" and part.dtype.itemsize < 8
            values = part.to_numpy(f"f{part.dtype.itemsize}", na_value=np.nan) if short else part
        return list(map(plain, values))

    def _order(self, name: Hashable, data: Any = None) -> tuple[Any, ...]:
        """The classes of an ordered categorical, which can take no new one. Otherwise nothing."""
        column = self._column(name, data).head(1)
        series = pd.Series(from_narwhals(column)) if isinstance(column, nw.Series) else column
        return factorised(series, name).order

    def _refusal(self, values: Mapping[Hashable, Sequence[Any]]) -> ValueError:
        def storage(name: Hashable) -> str:
            if order := self._order(name):
                return f"column {name!r}, whose ordered classes are {listed(order)}"
            return f"column {name!r}, whose type is {self._column(name).dtype}"

        misfits = [f"{listed(own)} does not fit {storage(name)}" for name, own in values.items()]
        return ValueError(f"{', or '.join(misfits)}.")


def given_labels(table: Table) -> Any:
    """What ``labels=`` would take to read the table's ``native`` data with its labels again."""
    if (column := table.role("labels")) is None:
        return None
    if names := table.role_names["labels"]:
        return names[0]
    return pd.Series(column.typed.levels).reindex(column.typed.codes).to_numpy()


def _is_kept(value: Any, kept: Any) -> bool:
    """Whether a value survived being stored, up to the rounding of float16 or float32."""
    floats = isinstance(value, float) and isinstance(kept, float)
    return math.isclose(value, kept, rel_tol=1e-3) if floats else bool(value == kept)


def _menders(data: Any) -> tuple[Mender, ...]:
    """The functions that correct this data. Dicts, records and series give frames; lists arrays."""
    if sparse.issparse(data):
        return (mending.mend_sparse,)
    if isinstance(data, xr.DataArray):
        return mending.mend_array, mending.mend_data_array
    if isinstance(data, xr.Dataset):
        return mending.mend_array, mending.mend_dataset
    table = frames.as_narwhals(data)
    if isinstance(table, nw.DataFrame | nw.Series) and table.implementation.is_polars():
        return (mending.mend_polars,)
    if isinstance(table, nw.DataFrame) and table.implementation.is_pyarrow():
        return (mending.mend_arrow,)
    return (mending.mend_pandas if frames.is_table(data) else mending.mend_array,)


def _keys(copy: Any, count: int) -> Sequence[Hashable]:
    """What the mending function calls each column: a name, a place, or a variable and a place."""
    if isinstance(copy, xr.Dataset):
        rows = len(frames.frame_of(copy, "data"))
        sizes = {name: each.size // rows for name, each in copy.data_vars.items() if each.dims}
        return [(name, place) for name, size in sizes.items() for place in range(size)]
    return frames.given_names(copy) if frames.is_table(copy) else range(count)


def _source(mender: Mender) -> str:
    body = inspect.getsource(mender).partition("\n")[2].rstrip()
    return f"def {mender.__name__}(data, fixes, dropped):\n{body}"


def _remark(old: Any) -> str:
    """An old value for a comment in code. ``repr`` escapes any line break that would end it."""
    return "missing" if old is None else repr(old if isinstance(old, int | float) else str(old))
