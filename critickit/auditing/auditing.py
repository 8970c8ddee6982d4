"""``audit``: every check, run on one data set, and the labelled result."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Never

import numpy as np
import pandas as pd
import xarray as xr

from critickit.arguments import counted, known_options, whole_number
from critickit.auditing.cells import as_text
from critickit.auditing.disagreements import disagreements
from critickit.auditing.far_values import cap
from critickit.auditing.finding import Finding, Known, by_row, by_story, distrusted
from critickit.auditing.labels import Labels, judge_labels
from critickit.auditing.odd_cells import LOWEST_BAR
from critickit.auditing.relations import broken_implications, broken_orders, misplaced_values
from critickit.auditing.rows import AuditedRows, NearRows, table_rows
from critickit.auditing.texts import column_findings, lone_values
from critickit.auditing.thresholds import FEWEST_VALUES
from critickit.auditing.twins import Twins, find_twins, shared_ids
from critickit.auditing.values import Values, judge_cells, judge_distances, rough
from critickit.core.arrays import Ints
from critickit.core.progress import job, track
from critickit.data.columns import MISSING
from critickit.data.index import plain_values, storable
from critickit.data.reading import read
from critickit.data.spreadsheets import totals_row
from critickit.data.tables import Table
from critickit.data.usable import WIDEST_TABLE
from critickit.report import Report


@dataclass(frozen=True, eq=False)
class Audit:
    audited: AuditedRows
    values: Values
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
    def doubtful_rows(self) -> Ints:
        """The rows with a finding that is more than a matter of format."""
        return np.array([each.row for each in self.findings if not each.keeps_value], np.intp)

    @cached_property
    def worst(self) -> list[Finding]:
        """Each row's most serious finding, in order of priority."""
        return by_row(self.findings)


def audit(
    data: Any, *, labels: Any = None, features: Any = None, seed: int = 0, **unknown: Never
) -> xr.Dataset:
    """Find the rows of a data set that are worth a look, and say why.

    It looks for typos, placeholders, stray formats, values that other rows or the rest of their
    own row contradict, labels that belie their row, and rows that repeat an earlier one. A finding
    is a reason to look, and no proof of a mistake. ``Cleaning`` has one for each bad cell, and
    this sums them up by row.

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
    {7: 'inches is 620, where 62 would fit: it is 10 times too large.'}
    """
    known_options(unknown, ("labels", "features", "seed"))
    seed, report = whole_number("seed", seed), Report()
    with job():
        return _dataset(examine(read(data, {"labels": labels}, features), seed, report))


def examine(table: Table, seed: int, report: Report) -> Audit:
    """Run every check on a table that was read with the role "labels"."""
    audited = table_rows(table, report)
    count = len(audited.index)
    if count < FEWEST_VALUES:
        raise ValueError(
            f"An audit needs at least {FEWEST_VALUES} rows to learn what is usual, and the data "
            f"has {count}."
        )
    near = NearRows.of(audited.points, seed, report)
    twins = find_twins(audited, near, report)
    cells, values = _bad_cells(audited, twins, seed)
    _warn_of_caps(audited, cells, report)
    rows = twins.findings
    if not audited.features:
        values = judge_distances(near)
        rows = values.findings + rows
        report.note(
            "Judged each row as a whole, by its distance to the nearest rows. Cells are judged one "
            f"by one in a table's own columns, and in a dense array of up to {WIDEST_TABLE}."
        )
    labels, doubted = None, []
    if audited.labels:
        labels = judge_labels(audited, audited.labels, near, twins.originals, seed, report)
        doubted = [each for each in labels.findings if (each.column, each.row) not in cells]
    findings = [*cells.values(), *doubted, *rows]
    if table.array is None and totals_row(table)[-1]:
        text = "It holds the sums of the other rows, so it is no sample."
        findings = [each for each in findings if each.row < count - 1]
        findings.append(Finding("totals", count - 1, text, 3))
    flagged = len({each.row for each in findings})
    report.note(f"Found {counted(flagged, 'row')} worth a look, among {count:,}.")
    return Audit(audited, values, labels, twins, by_story(findings), report)


def _bad_cells(audited: AuditedRows, twins: Twins, seed: int) -> tuple[Known, Values]:
    """Run the cell checks, simplest first. Each leaves out the cells that earlier ones flagged."""
    cells: Known = {}

    def add(findings: Iterable[Finding], *, overrule: bool = False) -> None:
        for finding in list(findings):
            own = cells.get((finding.column, finding.row))
            if own is None or overrule or own.keeps_value:
                cells[finding.column, finding.row] = finding

    add(misplaced_values(audited.features))
    for column in track(audited.checked, "Checking texts", len(audited.checked)):
        add(column_findings(column))
    add(lone_values(audited.features))
    add(shared_ids(audited, twins))
    add(disagreements(audited.features, cells, seed), overrule=True)
    add(broken_implications(audited.features, distrusted(cells.values())))
    values = judge_cells(audited, distrusted(cells.values()), seed)
    add(values.findings)
    for both in broken_orders(audited.features, seed):
        blamed = [(each, cells[key]) for each in both if (key := (each.column, each.row)) in cells]
        add([] if blamed else both[:1])
        # The prediction tells which of the two is wrong, and the order tells better why.
        for each, own in blamed:
            if own.cause == "prediction":
                add([replace(own, cause="order", text=each.text)], overrule=True)
    return cells, values


def _warn_of_caps(audited: AuditedRows, cells: Known, report: Report) -> None:
    for column in audited.measured:
        if column.kind == "number" and (value := cap(column.values)) is not None:
            rows = np.flatnonzero(column.values == value)
            if (column, int(rows[0])) not in cells:
                text = (
                    f"Column {column.name!r} holds {column.text(value)} in {len(rows):,} rows, far "
                    "more than any value near it, and nothing beyond, like a cap: if it is one, "
                    "the true values of those rows lie further out."
                )
                report.warn("cap", text, audited.index.positions[rows], [column.name])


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
    values, count = found.values, len(found.audited.index)
    oddness, expected, columns = values.oddness.copy(), values.expected.copy(), values.column.copy()
    meant = np.full(count, "", object)
    for row in np.flatnonzero(oddness).tolist():
        if column := columns[row]:
            both = column.values[row], rough(column, column.values[row], expected[row])
            meant[row] = as_text(both[1]) if column.kind == "number" else column.texts(both)[1]
    # The most serious finding of a row comes last, and so stays.
    for each in sorted(found.findings, key=lambda each: -each.seriousness)[::-1]:
        if each.kind == "value" and each.column and found.audited.features:
            columns[each.row], expected[each.row] = each.column, each.expected
            meant[each.row] = as_text(each.suggestion) or MISSING
            oddness[each.row] = max(oddness[each.row], LOWEST_BAR * 2**each.seriousness)
    places, blamed = pd.factorize(columns)
    is_number = np.array([*(each.kind == "number" for each in blamed), False])[places]
    return {
        "oddness": oddness,
        "odd_feature": _named([each.name for each in blamed] or [""], places),
        "expected": np.where(is_number, expected, np.nan),
        "expected_text": meant,
    }


def _named(names: Sequence[Any], codes: Ints) -> Any:
    """Look up codes among names, keeping their type. −1 gives "" for texts, else NaN or NaT."""
    classes = plain_values(names)
    if classes.dtype == object:
        return np.append(classes, "")[codes]
    classes = classes * 1.0 if classes.dtype == bool and codes.min() < 0 else classes
    return pd.api.extensions.take(classes, codes, allow_fill=True)
