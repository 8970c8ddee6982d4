"""Arrays of numbers, dense, sparse or Dask: as checked float64 matrices, and their moments."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from scipy import sparse

from critickit.core.arrays import Floats, Matrix
from critickit.core.blocks import (
    CHUNKS_PER_BATCH,
    block_rows,
    dense,
    is_lazy,
    map_blocks,
    split,
    starmap,
    take,
)
from critickit.core.parallel import slices
from critickit.data.columns import COMPLEX, LARGEST, Column, Conversion
from critickit.data.frames import is_table, to_array, to_frame
from critickit.data.missing_codes import MissingCodes, may_hold_codes
from critickit.data.series import number_column

MOST_GRAM_ROWS = 30_000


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
        raise ValueError(f"{argument} holds {COMPLEX[0]}. {COMPLEX[1]}")
    if 0 in array.shape:
        raise ValueError(f"{argument} has no {'rows' if array.shape[0] == 0 else 'columns'}.")
    return array if array.dtype.kind in "biuf" else None


def shapes_fit(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Whether two samples' shapes agree. Flattening is harmless, but (3, h, w) is no (h, w, 3)."""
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


def with_gaps(
    matrix: Matrix, names: Sequence[Hashable], codes: Mapping[Hashable, Conversion] | None
) -> tuple[Matrix, dict[Hashable, int], list[Column]]:
    """Replace infinities and missing-value codes with NaN. The codes are detected unless given.

    Returns the matrix, the count of gaps in each column that has any, and the changed columns.
    """
    gaps, infinities, *ends = _survey(matrix)
    suspects = infinities > 0
    if codes is None:
        suspects |= may_hold_codes(np.array(ends))
    elif codes:
        suspects |= [name in codes for name in names]
    changed: dict[int, Column] = {}
    for place in np.flatnonzero(suspects).tolist():
        column = number_column(names[place], np.asarray(dense(matrix[:, [place]])).ravel())
        way = MissingCodes.fit(column) if codes is None else codes.get(names[place])
        if (column := way.apply(column) if way else column).strays:
            changed[place], gaps[place] = column, np.count_nonzero(column.missing)
    if changed:
        found = {place: getattr(each.conversion, "codes", ()) for place, each in changed.items()}
        matrix = blockwise(partial(_blanked, found), matrix)
    counts = {names[place]: int(gaps[place]) for place in np.flatnonzero(gaps).tolist()}
    return matrix, counts, list(changed.values())


def blockwise(change: Callable[[Matrix], Matrix], matrix: Matrix) -> Matrix:
    """``change(matrix)``, which works in place. A Dask array's chunks are copied, lazily."""
    if is_lazy(matrix):
        return matrix.map_blocks(lambda block: change(block.copy()), meta=np.empty((0, 0)))
    return change(matrix)


def kernel_matrix(data: Any, argument: str) -> tuple[Floats, Any]:
    """Our own copy of a matrix of kernel values, and its rows' index."""
    if max(getattr(data, "shape", ()), default=0) > MOST_GRAM_ROWS:
        raise ValueError(
            f"kernel='precomputed' takes at most {MOST_GRAM_ROWS:,} rows. Pass the rows themselves "
            "and a kernel function, which needs no n × n matrix."
        )
    frame = to_frame(dense(data), argument)
    array = numeric_array(frame.to_numpy(), argument)
    if array is None or not np.isfinite(array).all():
        raise ValueError(f"kernel='precomputed' needs a finite number in every cell of {argument}.")
    return float_matrix(array, None), frame.index


def _blanked(codes: Mapping[int, Sequence[float]], block: Matrix) -> Matrix:
    """Put NaN in place of the infinities and the codes of these columns."""
    for place, own in codes.items():
        values = block.data if sparse.issparse(block) else block[:, place]
        lost = (np.abs(values) > LARGEST) | np.isin(values, own)
        values[lost & (block.indices == place) if sparse.issparse(block) else lost] = np.nan
    return block


def _survey(matrix: Matrix) -> tuple[Floats, Floats, Floats, Floats]:
    """In one pass, each column's count of gaps, count of infinities, minimum and maximum."""
    gaps, infinities, lows, highs = np.stack(map_blocks(_survey_block, matrix, "Checking"), axis=1)
    return gaps.sum(axis=0), infinities.sum(axis=0), np.fmin.reduce(lows), np.fmax.reduce(highs)


def _survey_block(block: Matrix) -> Floats:
    values = block.data if sparse.issparse(block) else block.ravel()
    odd = np.flatnonzero(~(np.abs(values) <= LARGEST))
    columns = block.indices[odd] if sparse.issparse(block) else odd % block.shape[1]
    nan = np.isnan(values[odd])
    counts = [np.bincount(columns[each], minlength=block.shape[1]) for each in (nan, ~nan)]
    if sparse.issparse(block):
        ends = [each(axis=0).toarray().ravel() for each in (block.nanmin, block.nanmax)]
    else:
        ends = [each.reduce(block, initial=np.nan) for each in (np.fmin, np.fmax)]
    return np.array([*counts, *ends], np.float64)


def moments(matrix: Matrix, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, passing over its gaps.

    The deviation is 0 if a column varies by rounding alone, and both are 0 if it has no value.
    """
    if sparse.issparse(matrix):
        from sklearn.utils.sparsefuncs import mean_variance_axis  # slow to import

        mean, variance = np.nan_to_num(mean_variance_axis(matrix, 0, weights))
    else:
        mean, variance = np.nan_to_num(_dense_moments(matrix, weights))
    deviation = np.sqrt(variance.clip(0))
    return mean, np.where(deviation > 2 * np.spacing(np.abs(mean)), deviation, 0)


def _dense_moments(matrix: Matrix, weights: Floats | None) -> tuple[Floats, Floats]:
    """Mean and variance in one pass, shifted by a value of each column so a constant is exact."""
    weights = np.broadcast_to(1.0, matrix.shape[0]) if weights is None else weights
    if np.isnan(origin := take(matrix, [weights.argmax()])[0]).any():
        origin = np.where(np.isnan(origin), _survey(matrix)[2], origin)
    tasks = [(origin, block, weights[rows]) for rows, block in split(matrix, block_rows(matrix))]
    batches = [tasks[batch] for batch in slices(len(tasks), CHUNKS_PER_BATCH)]
    parts: list[Floats] = []
    starmap(_power_sums, batches, "Scaling", parts.append, lazy=is_lazy(matrix))
    count, first, second = np.sum(parts, axis=0)
    with np.errstate(invalid="ignore"):
        return origin + first / count, second / count - (first / count) ** 2


def _power_sums(origin: Floats, chunk: Floats, weights: Floats) -> Floats:
    """Each column's weighted sums of its offsets from ``origin``, to the powers 0, 1 and 2."""
    sums = np.zeros((3, len(origin)))
    for rows, block in split(chunk, block_rows(chunk)):  # one of Dask's may be large
        offsets, gaps = block - origin, np.isnan(block)
        offsets[gaps] = 0
        sums += [np.einsum("i,ij", weights[rows], each) for each in (~gaps, offsets, offsets**2)]
    return sums
