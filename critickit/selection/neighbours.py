"""New rows beside the data's nearest ones, and whether the data covers them."""

from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from critickit.arguments import counted, whole_number
from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.audit.nearest_rows import rough_squared_distances, smallest
from critickit.core.blocks import is_lazy, map_blocks, seeded_rows, take
from critickit.core.distances import manhattan_distances, squared_norms
from critickit.core.gram import Gram
from critickit.core.kernels import Laplacian, Radial, evaluate, induced_distances
from critickit.core.parallel import slices
from critickit.core.progress import job, track
from critickit.core.ranks import p_values
from critickit.data.new_rows import NewRows, encode_like
from critickit.report import Report
from critickit.selection import results
from critickit.selection.snapshot import Snapshot

ROWS_PER_PASS = 512
#: Coverage ranks a row among all of the data's while that takes no more than this many pairs,
#: and otherwise among a sample.
MOST_PAIRS = 10**8
SMALLEST_SAMPLE = 2000


def neighbours(snapshot: Snapshot, new: Any, count: int, policy: str) -> xr.Dataset:
    features, gram, report = snapshot.features, snapshot.coverage.gram, snapshot.report()
    if (total := len(features.index)) < 2:
        raise ValueError("neighbours needs at least two rows in the data, to learn what is near.")
    if whole_number("count", count, 1) >= total:
        count = total - 1
        report.note(f"Gave {counted(count, 'neighbour')}: each of the data's rows has no more.")
    with job():
        if features.gram is None:
            crossed, given = gram, encode_like(features, new, policy, report)
            matrix = given.matrix.compute() if is_lazy(given.matrix) else given.matrix
            diagonal = gram.diagonal_of(matrix)
        else:
            crossed, given, diagonal = results.against_new_rows(gram, features, new)
            matrix = given.matrix
        rows, distances = _nearest(gram, crossed, matrix, diagonal, count)
        distances = _with_unseen_classes(gram, distances, given, report)

        sample = seeded_rows(total, max(MOST_PAIRS // total, SMALLEST_SAMPLE), snapshot.seed)
        own = take(features.values, sample)
        # The nearest to one of the data's rows is itself.
        usual = _nearest(gram, gram, own, gram.diagonal[sample], count + 1)[1][:, 1:].mean(axis=1)
    if len(sample) < total:
        report.note(f"Measured coverage against {len(sample):,} of the {total:,} rows.")
    # A conformal p-value: the new row counts among those that lie at least as far.
    coverage = (p_values(distances.mean(axis=1), usual) * len(usual) + 1) / (len(usual) + 1)
    pairs = {"nearest": features.index.positions[rows], "distance": distances}
    pairs |= results.label_variable(features, rows.ravel())
    variables: dict[str, Any] = {
        name: (("sample", "neighbour"), values.reshape(rows.shape))
        for name, values in pairs.items()
    }
    attrs = results.attrs(snapshot) | report.attrs()
    return given.index.dataset(variables | {"coverage": coverage}, attrs=attrs)


def _nearest(
    gram: Gram, crossed: Gram, new: Matrix, diagonal: Floats, count: int
) -> tuple[Ints, Floats]:
    """(new rows, count): the data's nearest rows and their distances, found by trying them all."""

    def within(part: slice, block: Matrix) -> tuple[Ints, Floats, int]:
        kernel, own, most = crossed.kernel, new[part], min(count, block.shape[0])
        if isinstance(kernel, Laplacian):
            tile = manhattan_distances(own, block)
        elif not isinstance(kernel, Radial):
            values = evaluate(kernel, own, block)
            tile = induced_distances(values, diagonal[part, None], gram.diagonal_of(block))
        else:
            places = smallest(rough_squared_distances(own, block), most)
            exact = np.column_stack([squared_norms(own - block[each]) for each in places.T])
            return places, np.sqrt(exact), block.shape[0]
        places = smallest(tile, most)
        return places, np.take_along_axis(tile, places, axis=1), block.shape[0]

    rows, distances = np.empty((len(diagonal), count), np.intp), np.empty((len(diagonal), count))
    parts, label = slices(len(diagonal), ROWS_PER_PASS), "Finding neighbours"
    for part in track(parts, label, len(parts)):
        found = map_blocks(partial(within, part), gram.rows.values, label, output_width=256)
        places, tiles, heights = zip(*found, strict=True)
        starts = np.cumsum([0, *heights[:-1]])
        candidates = np.hstack([each + start for each, start in zip(places, starts, strict=True)])
        order = np.lexsort((candidates, np.hstack(tiles)))[:, :count]
        rows[part] = np.take_along_axis(candidates, order, axis=1)
        distances[part] = np.take_along_axis(np.hstack(tiles), order, axis=1)
    return rows, distances


def _with_unseen_classes(gram: Gram, distances: Floats, new: NewRows, report: Report) -> Floats:
    """An unseen class is encoded as zeros. Give it the 1 of its own that any other class has."""
    unseen = np.zeros((len(distances), 1))
    for doubt in report.doubts:
        if doubt.kind == "new classes":
            unseen[new.index.rows_at(doubt.positions)] += 1
    if isinstance(gram.kernel, Laplacian):
        return distances + unseen
    return np.hypot(distances, np.sqrt(unseen)) if isinstance(gram.kernel, Radial) else distances
