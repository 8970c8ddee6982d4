"""Doubtful labels: rows that look like another class."""

from dataclasses import dataclass, replace

import numpy as np

from critickit.arguments import counted
from critickit.auditing.far_values import FEWEST_VALUES
from critickit.auditing.finding import Finding
from critickit.auditing.label_votes import Votes, label_votes
from critickit.auditing.rows import AuditedRows, NearRows
from critickit.auditing.values import FEWEST_IN_CLASS
from critickit.core.arrays import Floats, Ints
from critickit.data.columns import Column
from critickit.data.usable import MOST_LABEL_CLASSES
from critickit.report import Report

#: A finding needs these probabilities that the label is a stray, and that the other class is right.
SURE_OF_FLIP, SURE_OF_CLASS = 0.8, 0.7
#: Unless this share of a class looks like it, that one of its rows does not is no news.
RECOGNISED = 0.6


@dataclass(frozen=True, eq=False)
class Labels:
    """One entry a row."""

    doubt: Floats  # NaN where the label was not judged
    suggested: Ints  # a class's code, or −1
    findings: list[Finding]


def judge_labels(
    audited: AuditedRows, labels: Column, near: NearRows, originals: Ints, seed: int, report: Report
) -> Labels:
    """``originals`` has for each row the one that it is a copy of, or itself."""
    count = len(audited.index)
    result = Labels(np.full(count, np.nan), np.full(count, -1), [])
    if audited.quantity:
        report.note(f"Checked {labels.name!r} as a quantity, among the other values.")
        return result
    rows = np.flatnonzero(~labels.missing)
    classes, codes, sizes = np.unique(labels.codes[rows], return_inverse=True, return_counts=True)
    if len(rows) < count:
        report.warn(
            "unlabelled",
            f"{labels.name!r} is missing in {counted(count - len(rows), 'row')}, so only the other "
            "rows' labels were checked.",
            audited.index.positions[labels.missing],
            [labels.name],
        )
    if obstacle := _obstacle(sizes, len(near.firsts)):
        text = f"The labels were not checked, since {obstacle}."
        report.warn("labels", text, columns=[labels.name])
        return result

    # The copies of a record would vouch for each other's label, so they count once.
    records = originals[rows] * len(classes) + codes
    _, once, each = np.unique(records, return_index=True, return_inverse=True)
    points = (
        audited.points
        if np.array_equal(rows[once], np.arange(count))
        else audited.points[rows[once]]
    )
    votes = label_votes(points, codes[once], near.copies[rows[once]], near.nearest.rows, seed)
    votes = Votes(*(values[each] for values in vars(votes).values()))
    result.doubt[rows], result.suggested[rows] = votes.doubt, classes[votes.suggested]
    doubted = (votes.flipped > SURE_OF_FLIP) & (votes.confidence > SURE_OF_CLASS)
    doubted &= (votes.suggested != codes) & (sizes[codes] >= FEWEST_IN_CLASS)
    recognised = np.bincount(codes, votes.suggested == codes) / sizes
    doubted &= recognised[codes] > RECOGNISED
    findings = [
        Finding(
            "label",
            row,
            f"It is labelled {labels.text(labels.values[row])}, but looks like "
            f"{labels.text(result.suggested[row])}.",
            2 * (flipped - SURE_OF_FLIP) / (1 - SURE_OF_FLIP),
            labels,
            labels.levels[result.suggested[row]],
        )
        for row, flipped in zip(rows[doubted].tolist(), votes.flipped[doubted], strict=True)
    ]
    return replace(result, findings=findings)


def _obstacle(sizes: Ints, different_rows: int) -> str | None:
    if len(sizes) < 2:
        return "they hold fewer than two classes"
    if sizes.sum() < FEWEST_VALUES:
        return f"fewer than {FEWEST_VALUES} rows have one"
    if len(sizes) > min(sizes.sum() / 3, MOST_LABEL_CLASSES):
        return f"{sizes.sum():,} rows hold {len(sizes):,} classes: group the rare ones"
    return "no number or class tells the rows apart" if different_rows < 2 else None
