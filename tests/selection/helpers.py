import numpy as np
import xarray as xr

import critickit as ck


def normals(rows=60, columns=3, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def rbf(a, b, gamma=0.3):
    return np.exp(-gamma * ((a[:, None] - b[None]) ** 2).sum(axis=2))


def positions(picks):
    return picks.position.values.tolist()


def summary(data, prototypes=5, criticisms=3, **options):
    sel = ck.Selection(data, **options)
    sel.add_prototypes(prototypes)
    sel.add_criticisms(criticisms)
    return sel


def picks(data, **options):
    return picks_of(summary(data, **options))


def picks_of(sel):
    return positions(sel.prototypes) + positions(sel.criticisms)


def numbers(sel):
    """Every result of the present state."""
    found = [sel.prototypes, sel.criticisms, sel.witness, sel.peek("prototype")]
    if sel.prototypes.sizes["sample"]:
        found += [sel.assign(), sel.peek("criticism")]
    return found


def assert_same_bits(found, expected):
    for one, other in zip(found, expected, strict=True):
        xr.testing.assert_equal(one, other)
