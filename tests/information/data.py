"""Seeded data whose mutual information is known."""

import warnings

import numpy as np

import critickit as ck


def correlated(rows, rho=0.6, columns=None, seed=0):
    shape = (2, rows) if columns is None else (2, rows, columns)
    x, noise = np.random.default_rng(seed).normal(size=shape)
    return x, rho * x + np.sqrt(1 - rho**2) * noise


def gaussian_mi(rho):
    return -0.5 * np.log(1 - rho**2)


def drifting(rows, memory=0.99, seed=0):
    """Two independent AR(1) series."""
    series = np.random.default_rng(seed).normal(size=(rows, 2))
    for row in range(1, rows):
        series[row] += memory * series[row - 1]
    return series.T


def mi(*args, **options):
    return float(ck.mutual_information(*args, **options)["mi"])


def quietly(function, *args, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ck.DataWarning)
        return function(*args, **options)
