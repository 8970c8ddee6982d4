"""Doubtful labels: rows that look like another class."""

from dataclasses import dataclass

import numpy as np

from critickit.arguments import counted
from critickit.auditing.finding import Finding
from critickit.auditing.label_votes import Votes, label_votes
from critickit.auditing.rows import FEWEST_IN_CLASS, AuditedRows, NearRows, common_classes
from critickit.auditing.thresholds import FEWEST_VALUES, MAJORITY, SEVERAL
from critickit.core.arrays import Floats, Ints
from critickit.data.columns import Column
from critickit.data.usable import MOST_LABEL_CLASSES
from critickit.report import Report

#: A finding needs this probability that the label was flipped.
SURE_OF_FLIP = 0.8
#: A class's labels are doubted only if its recall exceeds this.
RECOGNISED = 0.6


@dataclass(frozen=True, eq=False)
class Labels:
    """The result of the label check. Its arrays have an entry for each row."""

    doubt: Floats  # NaN where the label was not judged
    suggested: Ints  # a class's code, or −1
    findings: list[Finding]


def judge_labels(
    audited: AuditedRows, labels: Column, near: NearRows, originals: Ints, seed: int, report: Report
) -> Labels:
    """Score each label. ``originals`` has for each row the one that it is a copy of, or itself."""
    count = len(audited.index)
    result = Labels(np.full(count, np.nan), np.full(count, -1), [])
    if audited.quantity:
        report.note(f"Checked {labels.name!r} as a quantity, among the other values.")
        return result
    rows = np.flatnonzero(~labels.missing)
    if len(rows) < count:
        report.warn(
            "unlabelled",
            f"{labels.name!r} is missing in {counted(count - len(rows), 'row')}, so only the other "
            "rows' labels were checked.",
            audited.index.positions[labels.missing],
            [labels.name],
        )
    if np.count_nonzero(labels.counts) > min(len(rows) / SEVERAL, MOST_LABEL_CLASSES):
        rows = np.flatnonzero(np.isin(labels.values, common_classes(labels, MOST_LABEL_CLASSES)))
        report.note(f"Passed over the rare classes of {labels.name!r}, which has very many.")
    classes, codes, sizes = np.unique(labels.codes[rows], return_inverse=True, return_counts=True)
    if obstacle := _obstacle(sizes, len(near.firsts)):
        text = f"The labels were not checked, since {obstacle}."
        report.warn("labels", text, columns=[labels.name])
        return result

    # The copies of a record would vouch for each other's label, so they count once.
    records = originals[rows] * len(classes) + codes
    _, once, each = np.unique(records, return_index=True, return_inverse=True)
    chosen = rows[once]
    points = audited.points if np.array_equal(chosen, np.arange(count)) else audited.points[chosen]
    votes = label_votes(points, codes[once], near.copies[chosen], near.nearest.rows, seed)
    votes = Votes._make(values[each] for values in votes)
    result.doubt[rows], result.suggested[rows] = votes.doubt, classes[votes.suggested]
    doubted = (votes.flipped > SURE_OF_FLIP) & (votes.confidence > MAJORITY)
    doubted &= (votes.suggested != codes) & (sizes[codes] >= FEWEST_IN_CLASS)
    recognised = np.bincount(codes, votes.suggested == codes) / sizes
    doubted &= recognised[codes] > RECOGNISED
    for row, flipped in zip(rows[doubted].tolist(), votes.flipped[doubted], strict=True):
        own, other = labels.values[row], result.suggested[row]
        text = f"It is labelled {labels.text(own)}, but looks like {labels.text(other)}."
        level = 2 * (flipped - SURE_OF_FLIP) / (1 - SURE_OF_FLIP)
        result.findings.append(Finding("label", row, text, level, labels, labels.levels[other]))
    return result


def _obstacle(sizes: Ints, different_rows: int) -> str | None:
    """Why labels with classes of these sizes cannot be checked, if they cannot."""
    if len(sizes) < 2:
        return "they hold fewer than two classes with enough rows"
    if sizes.sum() < FEWEST_VALUES:
        return f"fewer than {FEWEST_VALUES} rows have one"
    return "no number or class tells the rows apart" if different_rows < 2 else None
