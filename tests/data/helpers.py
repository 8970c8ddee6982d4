import warnings

import numpy as np
import pandas as pd

from critickit.core.blocks import dense
from critickit.selection.options import SelectionOptions


def normals(rows=200, names="ab", seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, len(names)))
    return pd.DataFrame(values, columns=list(names))


def read(data, scale="auto", **choices):
    """The features, whose report holds the warnings."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return SelectionOptions(scale=scale, **choices).prepare(data)


def matrix(data, scale="auto", **choices):
    return np.asarray(dense(read(data, scale, **choices).values))


def doubts(data, **choices):
    return read(data, **choices).report.doubts


def only_doubt(data, kind, **choices):
    (doubt,) = doubts(data, **choices)
    assert doubt.kind == kind
    return doubt


def notes(data, **choices):
    """All of them as one text. There must be no warning beside them."""
    report = read(data, **choices).report
    assert report.warnings == []
    return "\n".join(report.notes)
