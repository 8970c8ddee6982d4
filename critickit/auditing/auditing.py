"""``audit``: every check, run on one data set, and the labelled result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Never

import numpy as np
import pandas as pd
import xarray as xr

from critickit.arguments import counted, known_options, whole_number
from critickit.auditing.finding import Finding, by_row, by_story
from critickit.auditing.labels import Labels, judge_labels
from critickit.auditing.odd_cells import LOWEST_BAR
from critickit.auditing.rows import AuditedRows, NearRows, is_key, table_rows
from critickit.auditing.rules import broken_rules
from critickit.auditing.twins import Twins, find_twins
from critickit.auditing.values import (
    FEWEST_VALUES,
    Values,
    expected_text,
    judge_cells,
    judge_distances,
    repeated_piles,
    without_habits,
)
from critickit.core.arrays import Ints
from critickit.core.progress import job
from critickit.data.columns import Column
from critickit.data.index import plain_values, storable
from critickit.data.policy import WIDEST_TABLE
from critickit.data.reading import read
from critickit.data.tables import Table
from critickit.data.untidy import doubt_about
from critickit.report import Report


@dataclass(frozen=True, eq=False)
class Audit:
    audited: AuditedRows
    values: Values
    predicted: list[Column]  # those that ``values`` counts
    bad_cells: list[Finding]  # several a row
    labels: Labels | None
    twins: Twins
    #: The findings of one cause and column, the most serious story first.
    stories: list[list[Finding]]
    report: Report

    @cached_property
    def findings(self) -> list[Finding]:
        """One for each bad cell, doubtful label or repeated row, story by story."""
        return [finding for story in self.stories for finding in story]

    @cached_property
    def worst(self) -> list[Finding]:
        """Each row's most serious finding, in order of priority."""
        return by_row(self.findings)


def audit(
    data: Any, *, labels: Any = None, features: Any = None, seed: int = 0, **unknown: Never
) -> xr.Dataset:
    """Find the rows of a data set that are worth a look, and say why.

    It looks for typos, placeholders, stray formats, values that other rows or the rest of their
    own row contradict, labels that belie their row, and rows that repeat an earlier one. What
    concerns a whole column, such as mixed formats or a cap, is a warning. A finding is a reason to
    look, and no proof of a mistake.

    Parameters
    ----------
    data
        Anything that ``Selection`` takes. Rows with gaps are kept. Images, sparse matrices, and
        bare arrays of more than 50 columns are judged as whole rows, and not cell by cell.
    labels
        The class of each row, or the name of the column that holds it. Numbers that are too many
        to be classes, such as prices, are checked as values.
    features
        The columns to check. By default, all of them.
    seed
        Draws the landmarks, and the samples and clusters that large data needs.

    Returns
    -------
    xarray.Dataset
        Along ``sample``, with every row of the data in its order:

        - ``finding``, ``kind``, ``priority``: a sentence; "value", "label" or "twin"; and 1 for
          the most serious. They are "", "" and 0 for most rows.
        - ``oddness``, ``odd_feature``: how far the row's oddest value lies from what its other
          values predict, in that column's usual errors, and the column. A cell that breaks a rule
          has at least 9. For images and embeddings: the mean distance to the ten nearest rows,
          and "".
        - ``expected``, ``expected_text``: what was probably meant, as a number (NaN for classes and
          dates) and as text.
        - ``label_doubt``, ``suggested_label``: with ``labels``, one minus the probability of the
          row's label, and the class that the row looks like.
        - ``twin``: the position of an earlier row that this one repeats or nearly repeats, or −1.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> cm = np.arange(150, 200)
    >>> people = pd.DataFrame({"cm": cm, "inches": (cm / 2.54).round()})
    >>> people.loc[7, "inches"] = 620
    >>> found = audit(people).to_dataframe()
    >>> found.finding[found.priority > 0].to_dict()
    {7: 'inches is 620, where the other columns suggest 62.'}
    """
    known_options(unknown, ("labels", "features", "seed"))
    seed, report = whole_number("seed", seed), Report()
    with job():
        return _dataset(examine(read(data, {"labels": labels}, features), seed, report))


def examine(table: Table, seed: int, report: Report) -> Audit:
    """Run every check on a table that was read with the role "labels"."""
    return examine_rows(table_rows(table, report), seed, report)


def examine_rows(audited: AuditedRows, seed: int, report: Report) -> Audit:
    count = len(audited.index)
    if count < FEWEST_VALUES:
        raise ValueError(
            f"An audit needs at least {FEWEST_VALUES} rows to learn what is usual, and the data "
            f"has {count}."
        )
    for column in audited.columns:
        for pile in repeated_piles(column):
            if pile.kind == "cap":  # reading the data has warned of the codes
                doubt = doubt_about(pile, [column])
                report.add(replace(doubt, positions=audited.index.positions[doubt.positions]))

    broken = broken_rules(audited, seed, report)
    near = NearRows.of(audited.points, seed, report)
    predicted = [each for each in audited.measured if each.levels or not is_key(each)]
    predicted += filter(None, [audited.quantity])
    values = judge_cells(predicted, audited, broken, seed)
    if not audited.features:
        broken += values.findings
        values = judge_distances(near)
        report.note(
            "Judged each row as a whole, by its distance to the nearest rows. Cells are judged one "
            f"by one in a table's own columns, and in a dense array of up to {WIDEST_TABLE}."
        )
    labels = judge_labels(audited, audited.labels, near, seed, report) if audited.labels else None
    twins = find_twins(audited, near, report)
    cells = [*broken, *without_habits(values.findings, audited.index, report)]
    findings = [*cells, *(labels.findings if labels else ()), *twins.findings]
    rows = len({each.row for each in findings})
    report.note(f"Found {counted(rows, 'row')} worth a look, among {count:,}.")
    return Audit(audited, values, predicted, cells, labels, twins, by_story(findings), report)


def _dataset(found: Audit) -> xr.Dataset:
    audited, earlier = found.audited, found.twins.earlier
    text, kind = np.full((2, len(audited.index)), "", object)
    priority = np.zeros(len(audited.index), np.intp)
    for place, finding in enumerate(found.worst, 1):
        text[finding.row], kind[finding.row] = finding.text, finding.kind
        priority[finding.row] = place
    variables = {"finding": text, "kind": kind, "priority": priority, **_oddest_cells(found)}
    if found.labels and audited.labels:
        variables["label_doubt"] = found.labels.doubt
        variables["suggested_label"] = _named(audited.labels.levels, found.labels.suggested)
    variables["twin"] = np.where(earlier < 0, -1, audited.index.positions[earlier])
    result = audited.index.dataset(variables, attrs=found.report.attrs())
    # Other results hold plain UTC dates, for netCDF. This one must line up with the table.
    given = audited.index.given
    return result if storable(given) is given else result.assign_coords(sample=given.rename(None))


def _oddest_cells(found: Audit) -> dict[str, Any]:
    """Each row's worst bad cell or, if it has none, the one farthest from its prediction."""
    values, columns = found.values, [*found.predicted]
    oddness, place = values.oddness.copy(), values.column.copy()
    expected, meant = np.full(len(place), np.nan), np.full(len(place), "", object)
    for row in np.flatnonzero(place >= 0).tolist():
        column = columns[place[row]]
        meant[row] = expected_text(column, column.values[row], values.expected[row])
        expected[row] = values.expected[row] if column.kind == "number" else np.nan

    worst: dict[int, Finding] = {}
    for finding in sorted(found.bad_cells, key=lambda each: -each.seriousness):
        worst.setdefault(finding.row, finding)
    places = {column: number for number, column in enumerate(columns)}
    for row, finding in worst.items():
        if finding.column and found.audited.features:
            place[row] = places.setdefault(finding.column, len(places))
            expected[row], meant[row] = finding.expected, finding.meant
            oddness[row] = max(oddness[row], LOWEST_BAR * 2**finding.seriousness)
    names = _named([column.name for column in places] or [""], place)
    return {"oddness": oddness, "odd_feature": names, "expected": expected, "expected_text": meant}


def _named(names: Sequence[Any], codes: Ints) -> Any:
    """The names in their own type. For code −1: "" among texts, and otherwise NaN or NaT."""
    classes = plain_values(names)
    if classes.dtype == object:
        return np.append(classes, "")[codes]
    classes = classes * 1.0 if classes.dtype == bool and codes.min() < 0 else classes
    return pd.api.extensions.take(classes, codes, allow_fill=True)
