"""Digests that tell whether data is the same. Saved files hold them, so they must never change."""

import hashlib
import zlib
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from critickit.core.arrays import Matrix
from critickit.core.blocks import map_rows
from critickit.data.columns import Column


def column_digest(column: Column) -> str:
    """The SHA-256 digest of a column's cells. Classes are hashed by their text."""
    values = column.values
    if column.has_levels:
        values = column.mapped(np.array(list(map(checksum, column.levels)), np.float64))
    return hashlib.sha256(_canonical(values)).hexdigest()


def names_digest(names: Iterable[object]) -> str:
    return hashlib.sha256(np.array(list(map(checksum, names)), "<u4").data).hexdigest()


def checksum(cell: object) -> int:
    return zlib.crc32(str(cell).encode(errors="replace"))


def fingerprint(matrix: Matrix) -> str:
    """SHA-256 of the rows' CRC-32s, which does not depend on how the rows are chunked."""
    return hashlib.sha256(map_rows(_checksums, matrix, "Fingerprint").astype("<u4")).hexdigest()


def _checksums(block: Matrix) -> Any:
    if sparse.issparse(block):
        entries = _canonical(np.column_stack([block.indices, block.data]))
        rows: Any = [entries[start:end].ravel() for start, end in pairwise(block.indptr)]
    else:
        rows = _canonical(block)
    return np.fromiter(map(zlib.crc32, rows), np.uint32, len(rows))


def _canonical(values: Any) -> Any:
    """Normalise floats for hashing: −0 becomes 0, and every NaN the same bit pattern."""
    plain = np.ascontiguousarray(values + 0.0, "<f8")
    plain[np.isnan(plain)] = np.nan
    return plain
