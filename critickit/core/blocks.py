"""Passes over a matrix, a block of rows at a time: on threads, or on Dask's scheduler."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, chain
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from critickit.core.arrays import Ints, Matrix
from critickit.core.parallel import slices, stream
from critickit.core.progress import track

Result = TypeVar("Result")
VALUES_PER_BLOCK = 2**19
MOST_ROWS_PER_BLOCK = 2**15
CHUNKS_PER_BATCH = 64


def is_lazy(values: object) -> bool:
    return hasattr(values, "to_delayed")


def take(values: Matrix, rows: ArrayLike) -> Matrix:
    """Take some rows into memory, computing them if the matrix is a Dask array."""
    taken = values[np.asarray(rows, np.intp)]
    return taken.compute() if is_lazy(taken) else taken


def dense(values: Matrix) -> Any:
    return values.toarray() if sparse.issparse(values) else values


def stacked(upper: Matrix, lower: Matrix) -> Matrix:
    """One matrix above another. A Dask array stays lazy."""
    if sparse.issparse(upper):
        return sparse.vstack([upper, lower], format="csr")
    return np.concatenate([upper, lower])


def row_width(values: Matrix) -> int:
    """How many values a typical row stores."""
    stored = values.nnz // values.shape[0] if sparse.issparse(values) else values.shape[1]
    return max(1, int(stored))


def block_rows(values: Matrix, output_width: int = 1) -> int:
    """The number of rows in a block that fits in the CPU cache."""
    width = max(row_width(values), output_width)
    return min(max(VALUES_PER_BLOCK // width, 1), MOST_ROWS_PER_BLOCK)


def row_keys(values: Matrix) -> Ints:
    """Factorise the rows: equal rows share a code, from 0 in order of first appearance.

    Rows are told apart by a 64-bit hash. Missing values count as equal.
    """
    weights = np.random.default_rng(0).integers(2**64, size=values.shape[1], dtype=np.uint64) | 1

    def hashed(cells: Any) -> Any:
        plain = np.where(np.isnan(cells), np.nan, cells + 0.0)  # −0 and −NaN have other bits
        return pd.util.hash_array(plain.ravel()).reshape(plain.shape)

    def row_hashes(block: Matrix) -> Any:
        if not sparse.issparse(block):
            return hashed(block) @ weights
        cells = sparse.csr_array((hashed(block.data), block.indices, block.indptr), block.shape)
        return cells @ weights

    keys: Ints = pd.factorize(map_rows(row_hashes, values, "Looking for copies"))[0]
    return keys


def seeded_rows(count: int, most: int, seed: int) -> Any:
    """Sample up to ``most`` of ``range(count)`` without replacement, in order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False))


def split(values: Matrix, size: int) -> list[tuple[slice, Matrix]]:
    """Blocks of ``size`` rows, with their places. A Dask array keeps its own chunks."""
    if not is_lazy(values):
        return [(rows, values[rows]) for rows in slices(values.shape[0], size)]
    heights = values.chunks[0]
    chunks = zip(accumulate(heights), heights, values.to_delayed()[:, 0], strict=True)
    return [(slice(end - height, end), chunk) for end, height, chunk in chunks if height]


def starmap(
    work: Callable[..., Result],
    batches: Sequence[Sequence[tuple[Any, ...]]],
    label: str,
    keep: Callable[[Result], object],
    *,
    lazy: bool,
) -> None:
    """``keep(work(*task))`` for each task, in order.

    Dask gets one batch at a time, so that it never has a reason to hold every chunk.
    """
    if not lazy:
        stream(lambda task: work(*task), list(chain(*batches)), label, keep)
        return
    import dask.base
    from dask.delayed import delayed

    compute: Callable[..., tuple[Result, ...]] = dask.base.compute
    for batch in track(batches, label, len(batches)):
        for result in compute(*(delayed(work, traverse=False)(*task) for task in batch)):
            keep(result)


def map_blocks(
    work: Callable[[Matrix], Result], values: Matrix, label: str, *, output_width: int = 1
) -> list[Result]:
    """``work(block)`` for consecutive blocks, each small enough to stay in cache."""
    size = block_rows(values, output_width)
    tasks = [(block,) for _, block in split(values, size)]
    batches = [tasks[batch] for batch in slices(len(tasks), CHUNKS_PER_BATCH)]
    results: list[Result] = []
    starmap(partial(_each, work, size), batches, label, results.extend, lazy=is_lazy(values))
    return results


def map_rows(
    work: Callable[[Matrix], Any], values: Matrix, label: str, *, output_width: int = 1
) -> Any:
    """``map_blocks`` for work that gives one result a row, along its last axis."""
    return np.concatenate(map_blocks(work, values, label, output_width=output_width), axis=-1)


def _each(work: Callable[[Matrix], Result], size: int, chunk: Matrix) -> list[Result]:
    if chunk.shape[0] <= size:  # slicing a sparse block would copy it
        return [work(chunk)]
    return [work(block) for _, block in split(chunk, size)]
