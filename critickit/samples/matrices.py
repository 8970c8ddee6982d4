"""Arrays of numbers, dense, sparse or Dask, as checked float64 matrices."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import xarray as xr
from scipy import sparse

from critickit.core.arrays import Bools, Floats, Matrix
from critickit.core.blocks import is_lazy, map_blocks, map_rows
from critickit.samples.columns import LARGEST, complex_error, infinity_error
from critickit.samples.tables import is_table, to_array


def numeric_array(data: Any, argument: str) -> Any:
    """The data as an array of numbers (dense, sparse or Dask), or None if it needs a table."""
    if is_table(data):
        return None
    inner = data.data if isinstance(data, xr.DataArray) else data
    ready = sparse.issparse(inner) or (is_lazy(inner) and hasattr(inner, "chunks"))
    array = inner if ready else to_array(inner, argument)
    if np.isnan(array.shape).any():
        raise ValueError(f"{argument} has chunks of unknown size. Call compute_chunk_sizes().")
    if array.dtype.kind == "c":
        raise complex_error(argument)
    if 0 in array.shape:
        raise ValueError(f"{argument} has no {'rows' if array.shape[0] == 0 else 'columns'}.")
    return array if array.dtype.kind in "biuf" else None


def shapes_fit(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Of two rows. Flattening is harmless, but (3, h, w) is not (h, w, 3)."""
    either_flat = min(len(one), len(other)) <= 1
    return one == other or (either_flat and math.prod(one) == math.prod(other))


def float_matrix(array: Any, places: Sequence[int] | None) -> Matrix:
    """Our own float64 copy, with one row a sample."""
    flat = array.reshape((array.shape[0], -1))
    if sparse.issparse(flat):
        flat = sparse.csr_array(flat, dtype=np.float64, copy=True)
        flat.sum_duplicates()
        flat.eliminate_zeros()
        return flat if places is None else flat[:, places].sorted_indices()
    flat = flat if places is None else flat[:, places]
    if is_lazy(flat):
        return flat.rechunk({1: -1}).astype(np.float64)
    return np.array(flat, np.float64, order="C")


def missing_counts(matrix: Matrix, names: Sequence[Hashable], argument: str) -> Any:
    """How many values each column lacks. Refuses infinity."""
    missing, infinite = np.sum(map_blocks(_faults, matrix, "Checking"), axis=0)
    if infinite.any():
        raise infinity_error(f"Column {names[int(infinite.argmax())]!r} of {argument}")
    return missing


def incomplete_rows(matrix: Matrix) -> Bools:
    return np.asarray(np.isnan(map_rows(_row_sums, matrix, "Checking")))


def _row_sums(block: Matrix) -> Floats:
    return np.asarray(block.sum(axis=1)).ravel()


def _faults(block: Matrix) -> Any:
    values = block.data if sparse.issparse(block) else block.ravel()
    odd = np.flatnonzero(~(np.abs(values) <= LARGEST))
    columns = block.indices[odd] if sparse.issparse(block) else odd % block.shape[1]
    nan = np.isnan(values[odd])
    return np.array([np.bincount(columns[each], minlength=block.shape[1]) for each in (nan, ~nan)])
