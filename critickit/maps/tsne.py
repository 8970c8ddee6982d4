"""t-SNE (van der Maaten and Hinton, 2008): fitted to a sample, and interpolated for all rows."""

import subprocess
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from critickit.core import processes, progress
from critickit.core.arrays import Floats, Matrix
from critickit.core.blocks import is_lazy, map_rows, seeded_rows
from critickit.core.nearest_rows import nearest_in_block
from critickit.core.parallel import thread_count
from critickit.maps.pca import pca, principal_axes, projected

MOST_EMBEDDED_ROWS = 5000
MOST_COMPONENTS = 50
PERPLEXITY = 30
ITERATIONS = 750
#: Each row's place is interpolated from this many of its nearest sampled rows.
NEIGHBOURS = 6

_TSNE_SCRIPT = Path(__file__).with_name("tsne_script.py")
#: About how many lines scikit-learn prints meanwhile: one for 50 iterations, and a few more.
_REPORTS = ITERATIONS // 50 + 7
_free_cores = threading.Semaphore(thread_count())


def tsne(values: Any, include: ArrayLike = ()) -> Floats:
    """scikit-learn's t-SNE, seeded and started from PCA.

    It is fitted to the distinct rows of a sample, which holds the rows in ``include``. Every row
    is then placed among its nearest sampled rows, so equal rows share a place. Rows that lie in
    a plane keep their principal components, which show them exactly.
    """
    values = _checked_matrix(values)
    rows = seeded_rows(values.shape[0], MOST_EMBEDDED_ROWS, seed=0)
    rows = np.union1d(rows, np.asarray(include, np.intp))
    if sparse.issparse(values):  # of a million hashed words, the sample uses few
        values = values[:, np.union1d(values[rows].indices, [0])]
    _, axes = principal_axes(values, MOST_COMPONENTS)
    scores = projected(values[rows], axes)
    centre, rounding = np.median(scores, axis=0), 1e-12 * np.abs(scores).max()
    scores -= centre
    if (np.abs(scores[:, 2:]) <= rounding).all():
        return pca(values)

    # In float32, which drops the rounding that depends on BLAS's threads: t-SNE would magnify it.
    # At a median length of 1, with outliers clipped so as not to overflow.
    lengths = np.linalg.norm(scores, axis=1)
    scaled = (scores / np.median(lengths[lengths > rounding])).clip(-1e6, 1e6).astype(np.float32)
    _, distinct = np.unique(scaled.round(6), axis=0, return_index=True)
    embedding = _Embedding(axes, centre, scores[distinct], _fit_tsne(scaled[distinct]))
    return np.asarray(map_rows(embedding.place, values, "Map", output_width=len(distinct)).T)


def _checked_matrix(values: Any) -> Matrix:
    if sparse.issparse(values):
        values = sparse.csr_array(values, dtype=np.float64)
    elif not is_lazy(values):
        values = np.asarray(values, np.float64)
    if values.ndim != 2 or 0 in values.shape:
        raise ValueError(f"t-SNE needs rows of numbers, shaped (n, d), not {values.shape}.")
    if not np.isfinite(values.data if sparse.issparse(values) else values).all():
        raise ValueError("t-SNE needs finite numbers, and the values hold NaN or infinity.")
    return values.rechunk({1: -1}) if is_lazy(values) else values


def _fit_tsne(rows: Any) -> Floats:
    """Fit t-SNE in a child process, on one core. ``rows`` are principal components.

    On a thread it could not be stopped, its imports and its limits on BLAS would race with those
    of the user's next cell, and its result would depend on the number of cores.
    """
    perplexity, start = min(PERPLEXITY, (len(rows) - 1) / 3), 1e-4 * rows[:, :2].clip(-10, 10)
    with _free_cores, TemporaryFile() as given, TemporaryFile() as answer:
        np.savez(given, rows=rows, start=start, perplexity=perplexity, iterations=ITERATIONS)
        given.seek(0)
        streams = {"stdin": given, "stdout": answer, "stderr": subprocess.PIPE}
        with processes.start(_TSNE_SCRIPT, **streams) as process:
            try:
                lines = _logged(process.stderr or ())
                log = [*progress.track(islice(lines, _REPORTS), "t-SNE", _REPORTS), *lines]
                failed = process.wait()
            finally:
                process.kill()
        if failed:
            last_words = b"".join(log[-1:]).decode(errors="replace").strip()
            raise RuntimeError(f"t-SNE's process ended with code {failed}: {last_words}")
        answer.seek(0)
        return np.asarray(np.load(answer), np.float64)


def _logged(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the log's lines. An empty one is a heartbeat, at which a widget may cancel the fit."""
    listen, count = progress.listener.get(), 0
    for line in lines:
        if line.strip():
            count += 1
            yield line
        elif listen:
            listen("t-SNE", min(count / _REPORTS, 1))


@dataclass(frozen=True, eq=False)
class _Embedding:
    """Sampled rows, as their ``scores`` on some axes about a centre, and their ``places``."""

    axes: Floats
    centre: Floats
    scores: Floats
    places: Floats

    def place(self, block: Matrix) -> Floats:
        """Interpolate (2, n) places from each row's neighbours, by Shepard's inverse distances."""
        scores = np.asarray(block @ self.axes) - self.centre
        nearest, distances = nearest_in_block(scores, self.scores, NEIGHBOURS)
        reach = 1.001 * distances.max(axis=1, keepdims=True)
        weights = 1 / (distances / reach + 1e-12) - 1 + 1e-9
        # A neighbour in another cluster of the map would drag the row into the void between them.
        places = self.places[nearest]
        weights /= 1 + ((places - places[:, :1]) ** 2).sum(axis=2) / PERPLEXITY
        return np.asarray(np.einsum("nk,nkd->dn", weights, places) / weights.sum(axis=1))
