"""The rows to set beside a finding, so that the reader can judge it."""

import numpy as np

from critickit.auditing.auditing import Audit
from critickit.auditing.finding import Finding
from critickit.core.arrays import Bools, Floats
from critickit.core.blocks import map_rows
from critickit.core.distances import squared_distances

SIMILAR_ROWS = 3
ROWS_OF_A_CLASS = 2


def rows_beside(found: Audit, finding: Finding) -> list[tuple[str, list[int]]]:
    """Groups of rows, each under its title."""
    audited, row = found.audited, finding.row
    if finding.kind == "twin":
        return [("its twin", [int(found.twins.earlier[row])])]

    # A row that is itself worth a look would be poor evidence.
    sound = np.ones(len(audited.index), bool)
    sound[[each.row for each in found.findings]] = False
    if finding.kind == "label" and audited.labels and found.labels:
        labels, distances = audited.labels, _distances(found, row)
        return [
            (
                f"nearest labelled {labels.text(code)}",
                _nearest(distances, sound & (labels.values == code), ROWS_OF_A_CLASS),
            )
            for code in (found.labels.suggested[row], labels.values[row])
        ]
    if (place := int(found.values.column[row])) < 0:
        return [("nearest rows", _nearest(_distances(found, row), sound, SIMILAR_ROWS))]
    column = audited.columns[place]
    distances = _distances(found, row, np.asarray(audited.owners == place))
    return [("otherwise most alike", _nearest(distances, sound & ~column.missing, SIMILAR_ROWS))]


def _distances(found: Audit, row: int, ignored: Bools | None = None) -> Floats:
    points = found.audited.points
    used = slice(None) if ignored is None else ~ignored
    own = points[[row]][:, used]
    distances: Floats = map_rows(
        lambda block: squared_distances(own, block[:, used])[0], points, "Finding similar rows"
    )
    return distances


def _nearest(distances: Floats, allowed: Bools, count: int) -> list[int]:
    rows = np.flatnonzero(allowed)
    return list(rows[np.argsort(distances[rows], kind="stable")[:count]].tolist())
