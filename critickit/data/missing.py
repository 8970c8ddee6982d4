"""Missing values: incomplete rows are dropped or kept."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from critickit.arguments import counted, listed
from critickit.core.arrays import Bools, Ints, Matrix
from critickit.data.columns import Column
from critickit.data.matrices import incomplete_rows
from critickit.report import Doubt, Report

POLICIES = ("drop", "raise")


def complete_rows(columns: Sequence[Column], policy: str, report: Report) -> Bools:
    """True for the rows that have a value in every column, for a method that needs them all."""
    incomplete, counts = _gaps(columns)
    if incomplete.any():  # there is no other way, so it is a note
        report.note(_dropping(incomplete, counts, policy, can_keep=False).text)
    return ~incomplete


def kept_rows(
    features: Sequence[Column], labels: Column | None, policy: str, report: Report
) -> Bools:
    """True for the rows to use. One that lacks a needed label goes even where gaps are kept."""
    incomplete, counts = _gaps(features)
    return _kept(incomplete, counts, labels, policy, report)


def kept_part(
    matrix: Matrix,
    gaps: Ints,
    names: Sequence[Hashable],
    labels: Column | None,
    policy: str,
    report: Report,
) -> tuple[Matrix, Bools]:
    """As ``kept_rows`` for a matrix whose columns lack so many values, with those rows of it."""
    counts = {names[column]: int(gaps[column]) for column in np.flatnonzero(gaps).tolist()}
    search = counts and policy != "keep"
    incomplete = incomplete_rows(matrix) if search else np.zeros(matrix.shape[0], bool)
    kept = _kept(incomplete, counts, labels, policy, report)
    return (matrix if kept.all() else matrix[np.flatnonzero(kept)]), kept


def _gaps(columns: Sequence[Column]) -> tuple[Bools, dict[Hashable, int]]:
    incomplete, counts = np.zeros(len(columns[0].values), bool), {}
    for column in columns:
        if count := int(np.count_nonzero(missing := column.missing)):
            incomplete |= missing
            counts[column.name] = count
    return incomplete, counts


def _kept(
    incomplete: Bools,
    counts: dict[Hashable, int],
    labels: Column | None,
    policy: str,
    report: Report,
) -> Bools:
    if policy == "keep":
        incomplete, counts = np.zeros_like(incomplete), {}
    can_keep = bool(counts)
    if labels and labels.missing.any():
        incomplete, counts = incomplete | labels.missing, counts | _gaps([labels])[1]
    if incomplete.any():
        report.add(_dropping(incomplete, counts, policy, can_keep=can_keep))
    return ~incomplete


def _dropping(
    incomplete: Bools, counts: Mapping[Hashable, int], policy: str, *, can_keep: bool
) -> Doubt:
    """What to say of dropping these rows. Raises if the policy forbids it, or none is left."""
    names = sorted(counts, key=lambda name: -counts[name])
    fault = f"{incomplete.sum():,} of {counted(len(incomplete), 'row')} with missing values in "
    fault += listed(names)
    if counts[names[0]] > counts[names[-1]]:
        fault += f" ({names[0]!r} alone lacks {counts[names[0]]:,})"
    keep = " or missing='keep'" if can_keep else ""
    if policy == "raise":
        raise ValueError(f"Found {fault}. Fill them, or pass missing='drop'{keep}.")
    if incomplete.all():
        keep = "Pass missing='keep', fill" if can_keep else "Fill"
        raise ValueError(f"Found {fault}. {keep} them, or leave out the emptiest columns.")
    remedy = ": pass missing='keep' to keep them" if can_keep else ""
    return Doubt("dropped", f"Dropped {fault}{remedy}.", np.flatnonzero(incomplete), tuple(names))
