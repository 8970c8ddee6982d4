"""``failures``: the groups of rows on which a model does worst, in words and by example."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Never

import numpy as np
import xarray as xr

from critickit.arguments import known_options, whole_number
from critickit.core.progress import job
from critickit.core.related import Related
from critickit.data.index import storable
from critickit.data.reading import as_table, read
from critickit.data.related import find_related
from critickit.data.tables import Table
from critickit.report import Report
from critickit.slices.groups import USUAL_COUNT, Failures
from critickit.slices.inputs import Inputs
from critickit.slices.losses import Measure, measure_of, read_losses

OPTIONS = ("labels", "predictions", "loss", "groups", "time", "count", "features", "seed")


def failures(
    data: Any,
    *,
    labels: Any = None,
    predictions: Any = None,
    loss: Any = None,
    groups: Any = None,
    time: Any = None,
    count: int = USUAL_COUNT,
    features: Any = None,
    seed: int = 0,
    **unknown: Never,
) -> xr.Dataset:
    """Find the groups of rows on which a model does worst, and say how badly.

    Groups are sought on half of the labelled rows, and reported only if they hold up on the other
    half. Where the errors are spread evenly there are none, and the ``notes`` say so.

    Parameters
    ----------
    data
        Anything that ``Selection`` takes. Rows with gaps are kept. In a table, a group is all rows
        that meet up to three conditions. Among images and embeddings, it is a set of neighbours.
    labels
        Each row's true class or number, or the name of the column that holds it. It may have gaps.
    predictions
        Classes, numbers, probabilities or logits, from a model that was not trained on these rows,
        or the names of their columns. A frame's columns name the classes of its probabilities, and
        an array's follow the sorted classes, or an ordered category's own order.
    loss
        For classes and probabilities, ``"error"``, or ``"balanced"``, under which each true class
        counts alike and a group may lie within one. For numbers, ``"absolute"`` or ``"relative"``.
        By default it is balanced where a class is rare, and relative where a positive quantity
        spans a wide range and the errors grow with it. It may also be each row's own loss, or the
        name of its column, and then needs no labels or predictions.
    groups, time
        Which rows belong together, such as one customer's, and when each was taken. Related rows
        stay in one half, and count as one piece of evidence. None finds them, and False says that
        there are none.
    count
        The most groups to report.
    features
        The columns to use. By default, all but the labels, the predictions, the loss and IDs.
    seed
        Draws the halves.

    Returns
    -------
    xarray.Dataset
        Along ``group``, the worst first, by ``group_loss`` or by its part in a balanced loss:

        - ``text``, ``rows``: a sentence, and how many rows the group has. No two share a row.
        - ``group_loss``, ``low``, ``high``: its mean loss on rows that played no part in finding
          it, with a 95% interval.
        - ``example``: the position of a typical failing row.

        Along ``sample``, with every row of the data in its order:

        - ``loss``: 0 or 1 for classes, one minus the true class's probability, or the absolute or
          relative error. It is NaN without a label.
        - ``in_group``: the row's group, counted from 0, or −1.

    Examples
    --------
    >>> age = np.arange(1000) % 60 + 20
    >>> people = {"age": age, "bought": age >= 65}
    >>> failures(people, labels="bought", predictions=[False] * 1000).text.item()
    'age at least 65: wrong in 100%, against 24% overall (100% on held-out rows)'
    """
    known_options(unknown, OPTIONS)
    count, seed, report = whole_number("count", count, 1), whole_number("seed", seed), Report()
    roles = {"labels": labels, "predictions": predictions, "groups": groups, "time": time}
    with job():
        table, measure = read_model(data, roles, loss, features)
        losses = read_losses(table, measure, report)
        inputs = Inputs.of(table, related_rows(table, report), seed, report)
        found = Failures.of(inputs, losses, count, seed)
        report.notes += [losses.summary, found.verdict]
        return _dataset(found, report)


def read_model(
    data: Any, roles: Mapping[str, Any], loss: Any, features: Any
) -> tuple[Table, Measure | None]:
    """Read the data, its roles and the measure. ``loss`` is a role unless it names a measure."""
    table = as_table(data, "data")
    measure = measure_of(loss, table, roles)
    table = read(table, {**roles, "loss": loss if measure == "given" else None}, features)
    name = getattr(roles["labels"], "name", None)
    if isinstance(name, str):  # sentences call a Series of labels by its name
        labels = [replace(each, name=name) for each in table.roles["labels"]]
        table = replace(table, roles={**table.roles, "labels": labels})
    return table, measure


def related_rows(table: Table, report: Report) -> Related:
    """Detect groups, time and copies, never taking a label, prediction or loss for one of them.

    The model's output is no part of a record. Copies in different folds get different predictions,
    and rows that are alike by chance get the same.
    """
    asked = [name for names in table.role_names.values() for name in names]
    roles = {role: own for role, own in table.roles.items() if role not in ("predictions", "loss")}
    return find_related(replace(table, roles=roles), report, asked=asked).related


def _dataset(found: Failures, report: Report) -> xr.Dataset:
    groups, index = found.groups, found.inputs.index
    in_group = np.full(len(index), -1)
    for number, group in enumerate(groups):
        in_group[group.members] = number
    per_group = {
        "text": np.array(found.sentences, object),
        "rows": np.array([each.members.sum() for each in groups], np.intp),
        "group_loss": np.array([each.loss for each in groups]),
        "low": np.array([each.low for each in groups]),
        "high": np.array([each.high for each in groups]),
        "example": index.positions[[found.example(each.members) for each in groups]],
    }
    variables = {name: ("group", values) for name, values in per_group.items()}
    per_sample = {"loss": found.losses.values, "in_group": in_group}
    result = index.dataset(variables | per_sample, attrs=report.attrs())
    if storable(index.given) is not index.given:  # as an audit does, it lines up with the table
        result = result.assign_coords(sample=index.given.rename(None))
    return result.assign_coords(group=np.arange(len(groups)))
