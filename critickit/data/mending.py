"""A corrected copy of a table, in each library that tables come in.

``Cleaning.table`` calls these functions and ``Cleaning.to_code`` prints them, so the two cannot
disagree. Each therefore has its own imports, a signature of one line, and nothing of this package.
Not every type of column can be written to, so new values are appended and then gathered into place.
"""

from collections.abc import Mapping
from typing import Any

#: For each column, the new value at each position. None is a gap.
Fixes = Mapping[Any, Mapping[int, Any]]


def mend_pandas(data: Any, fixes: Fixes, dropped: list[int]) -> Any:
    import numpy as np
    import pandas as pd

    data = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
    cleaned = data.copy()
    for name, cells in fixes.items():
        column, values = data[name], list(cells.values())
        if column.dtype == "category":
            classes = dict.fromkeys(value for value in values if value is not None)
            new = [value for value in classes if value not in column.cat.categories]
            column = column.cat.add_categories(new) if new else column
        elif None in values and isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub":
            column = column.convert_dtypes()  # whole numbers stay whole beside a gap
        order = np.arange(len(column))
        order[list(cells)] = len(column) + np.arange(len(cells))
        both = pd.concat([column, pd.Series(values, dtype=column.dtype)], ignore_index=True)
        cleaned[name] = both.take(order).set_axis(data.index)
    return cleaned.take(np.delete(np.arange(len(data)), dropped)) if dropped else cleaned


def mend_polars(data: Any, fixes: Fixes, dropped: list[int]) -> Any:
    import polars as pl

    cleaned = pl.DataFrame(data).clone()
    for name, cells in fixes.items():
        column, order = cleaned[name], pl.int_range(len(cleaned), eager=True)
        order = order.scatter(list(cells), range(len(column), len(column) + len(cells)))
        values = pl.Series(name, list(cells.values()), dtype=column.dtype)
        cleaned = cleaned.with_columns(pl.concat([column, values]).gather(order))
    return cleaned.filter(~pl.int_range(pl.len()).is_in(dropped)) if dropped else cleaned


def mend_arrow(data: Any, fixes: Fixes, dropped: list[int]) -> Any:
    import numpy as np
    import pyarrow as pa

    cleaned = pa.table(data)
    for name, cells in fixes.items():
        column, order = cleaned[name], np.arange(len(cleaned))
        order[list(cells)] = len(column) + np.arange(len(cells))
        values = pa.array(list(cells.values()), column.type)
        column = pa.concat_arrays([*column.chunks, values]).take(order)
        cleaned = cleaned.set_column(cleaned.column_names.index(name), name, column)
    return cleaned.take(np.delete(np.arange(len(cleaned)), dropped)) if dropped else cleaned


def mend_array(data: Any, fixes: Fixes, dropped: list[int]) -> Any:
    import numpy as np

    cleaned = np.asanyarray(data).copy()
    if cleaned.dtype.kind == "U":  # which would cut a longer text short
        cleaned = np.array(data, dtype=object)
    for place, cells in fixes.items():
        if None in cells.values() and cleaned.dtype.kind in "iub":
            cleaned = cleaned.astype(float)
        cleaned.reshape(len(cleaned), -1)[list(cells), place] = list(cells.values())
    return cleaned[np.delete(np.arange(len(cleaned)), dropped)]


def mend_sparse(data: Any, fixes: Fixes, dropped: list[int]) -> Any:
    import numpy as np

    cleaned = data.tocsr(copy=True)
    for place, cells in fixes.items():
        if None in cells.values() and cleaned.dtype.kind in "iub":
            cleaned = cleaned.astype(float)
        cleaned[list(cells), [place] * len(cells)] = np.array(list(cells.values()), cleaned.dtype)
    return cleaned[np.delete(np.arange(cleaned.shape[0]), dropped)].asformat(data.format)


def mend_data_array(data: Any, fixes: Fixes, dropped: list[int]) -> Any:
    cleaned = data.copy(data=mend_array(data.values, fixes, []))
    return cleaned.drop_isel({data.dims[0]: dropped}) if dropped else cleaned


def mend_dataset(data: Any, fixes: Fixes, dropped: list[int]) -> Any:
    dims = [each.dims for each in data.data_vars.values() if each.dims]
    rows = next(dim for dim in dims[0] if all(dim in own for own in dims))
    cleaned = data.copy(deep=True)
    for (name, place), cells in fixes.items():
        by_row = cleaned[name].transpose(rows, ...)
        by_row = by_row.copy(data=mend_array(by_row.values, {place: cells}, []))
        cleaned[name] = by_row.transpose(*data[name].dims)
    return cleaned.drop_isel({rows: dropped}) if dropped else cleaned
