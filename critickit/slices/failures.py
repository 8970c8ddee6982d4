"""``failures``: the groups of rows on which a model does worst, in words and by example."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Never

import numpy as np
import xarray as xr
from scipy import sparse

from critickit.arguments import counted, joined, known_options, whole_number
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import is_lazy, map_rows, seeded_rows
from critickit.core.distances import squared_distances
from critickit.core.progress import job
from critickit.data.columns import Column
from critickit.data.encoding import Encoding, encode, encode_columns, feature_columns
from critickit.data.features import Features
from critickit.data.formatting import column_title, percent
from critickit.data.index import SampleIndex, storable
from critickit.data.keywords import Keywords, prose_columns
from critickit.data.policy import WIDEST_TABLE
from critickit.data.reading import read
from critickit.data.tables import Table
from critickit.report import Report, silenced
from critickit.slices.losses import Losses, read_losses
from critickit.slices.search import Search, Slice

USUAL_COUNT = 5
#: With fewer judged rows, not even a group that is always wrong could be confirmed.
FEWEST_ROWS = 30
#: A typical failure is sought among so many of a group's.
MOST_COMPARED = 200
MOST_NAMED = 3
UNSURE = " One is not certain, since its interval reaches the overall loss: label more rows."


def failures(
    data: Any,
    *,
    labels: Any,
    predictions: Any,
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
        Classes, numbers or probabilities, from a model that was not trained on these rows, or the
        names of their columns. A frame's columns name the classes of its probabilities, and an
        array's follow the sorted classes.
    count
        The most groups to report.
    features
        The columns to use. By default, all but the labels, the predictions and IDs.
    seed
        Draws the halves.

    Returns
    -------
    xarray.Dataset
        Along ``group``, the worst first:

        - ``text``, ``rows``: a sentence, and how many rows the group has. No two share a row.
        - ``group_loss``, ``low``, ``high``: its mean loss on rows that played no part in finding
          it, with a 95% interval.
        - ``example``: the position of a typical failing row.

        Along ``sample``, with every row of the data in its order:

        - ``loss``: 0 or 1 for classes, the absolute error for numbers, or one minus the true
          class's probability. It is NaN without a label.
        - ``in_group``: the row's group, counted from 0, or −1.

    Examples
    --------
    >>> age = np.arange(1000) % 60 + 20
    >>> people = {"age": age, "bought": age >= 65}
    >>> failures(people, labels="bought", predictions=[False] * 1000).text.item()
    'age at least 65: wrong in 100%, against 24% overall (100% on held-out rows)'
    """
    known_options(unknown, ("labels", "predictions", "count", "features", "seed"))
    count, seed, report = whole_number("count", count, 1), whole_number("seed", seed), Report()
    with job():
        table = read(data, {"labels": labels, "predictions": predictions}, features)
        losses = read_losses(table, report)
        found = find_failures(Inputs.of(table, seed, report), losses, count, seed)
        report.note(found.verdict)
        return _dataset(found, report)


@dataclass(frozen=True, eq=False)
class Inputs:
    """The rows, as columns that conditions can name, and as vectors that have only neighbours."""

    index: SampleIndex
    columns: list[Column]
    vectors: Features | None

    @classmethod
    def of(cls, table: Table, seed: int, report: Report) -> "Inputs":
        encoding = Encoding(seed=seed)
        if table.array is not None:
            return cls.of_array(encode(table, encoding, report))
        columns = feature_columns(table, encoding, report)
        blocks = [each for each in columns if each.kind == "embedding"]
        numbers = [each for each in columns if each.kind in ("number", "boolean")]
        if len(numbers) > WIDEST_TABLE:  # such as pixels, with a column each
            blocks += numbers
        with silenced():
            vectors = encode_columns(table, blocks, encoding, Report()) if blocks else None
        return cls(table.index, [each for each in columns if each.kind != "embedding"], vectors)

    @classmethod
    def of_array(cls, features: Features) -> "Inputs":
        if is_lazy(features.values):
            features = features.take(np.arange(len(features.index)))
        flat = features.describable and not sparse.issparse(features.values)
        narrow = flat and len(features.layout.names) <= WIDEST_TABLE
        columns = features.columns() if narrow or (flat and features.layout.named) else []
        return cls(features.index, columns, None if narrow else features)

    @cached_property
    def keywords(self) -> list[Keywords]:
        """Of the texts that the vectors were made from."""
        vectors = self.vectors
        return [Keywords(vectors, name) for name in prose_columns(vectors)] if vectors else []

    def squared_distances(self, rows: Ints, others: Ints) -> Floats:
        """Each column counts for 1 at most, so that no outlier or rare class decides."""
        total = np.zeros((len(rows), len(others)))
        if self.vectors:
            points = self.vectors.values
            total += map_rows(
                lambda block: squared_distances(points[rows], block), points[others], "Comparing"
            )
            total *= max(len(self.columns), 1) / (total.mean() or 1)
        for column in self.columns:
            total += apart(column, rows, others) ** 2
        return total


def apart(column: Column, rows: Ints, others: Ints) -> Floats:
    """How far apart two rows' values are, from 0 to 1: for two deviations, or another class."""
    own, theirs = column.values[rows, None], column.values[others]
    scale = 0 if column.has_levels or column.missing.all() else 2 * np.nanstd(column.values)
    gaps = np.abs(own - theirs) / scale if scale else own != theirs
    return np.asarray(np.fmin(gaps, 1) * ~(np.isnan(own) & np.isnan(theirs)))


@dataclass(frozen=True, eq=False)
class Failures:
    inputs: Inputs
    losses: Losses
    groups: list[Slice]
    verdict: str

    @cached_property
    def sentences(self) -> list[str]:
        return list(map(self._sentence, self.groups))

    def _sentence(self, group: Slice) -> str:
        """Its first figure is over all of the group's rows, so that pandas gives the same."""
        title = ", ".join(group.conditions.values()) or _region_title(self, group.members)
        held_out, overall = self.losses.texts(group.loss)
        own = self.losses.phrase(float(np.nanmean(self.losses.values[group.members])))
        return f"{title}: {own}, against {overall} overall ({held_out} on held-out rows)"

    def example(self, among: Bools) -> int:
        """Of these rows' failures, the one that lies nearest to the others."""
        loss = np.where(among, self.losses.values, np.nan)
        failing = loss >= min(np.nanmean(loss), np.nanmax(loss))  # a mean may round up
        wrong = failing & ~self.losses.right
        rows = np.flatnonzero(wrong if wrong.any() else failing)
        rows = rows[seeded_rows(len(rows), MOST_COMPARED, seed=0)]
        return int(rows[self.inputs.squared_distances(rows, rows).sum(axis=1).argmin()])

    def nearest_right(self, row: int, among: Bools) -> Ints:
        """Of these rows, the nearest that the model got right, if there is one."""
        rows = np.setdiff1d(np.flatnonzero(among & self.losses.right), [row])
        if not rows.size:
            return rows
        return rows[[self.inputs.squared_distances(np.array([row]), rows).argmin()]]


def find_failures(inputs: Inputs, losses: Losses, count: int, seed: int) -> Failures:
    if verdict := _no_search(losses):
        return Failures(inputs, losses, [], verdict)
    search = Search(inputs.columns, inputs.vectors.values if inputs.vectors else None, losses, seed)
    groups = search.slices(max(count, USUAL_COUNT))[:count]
    return Failures(inputs, losses, groups, _verdict(losses, groups))


def _no_search(losses: Losses) -> str:
    """Why there is nothing to seek, if that is so."""
    judged = losses.values[~np.isnan(losses.values)]
    rows = counted(len(judged), "labelled row")
    if not judged.any():
        return f"The model makes no errors on the {rows}."
    if losses.kind != "numbers" and (judged == 1).all():
        return f"The model is wrong on every one of the {rows}, so no group stands out."
    if len(judged) < FEWEST_ROWS:
        return f"It takes {FEWEST_ROWS} labelled rows to confirm a group, and there are too few."
    return ""


def _verdict(losses: Losses, groups: list[Slice]) -> str:
    if not groups:
        overall = losses.phrase(losses.overall)
        return f"The errors are spread evenly, as far as the rows can show: {overall} overall."
    loss = losses.values[np.any([each.members for each in groups], axis=0)]
    rows = np.count_nonzero(~np.isnan(loss)) / np.count_nonzero(~np.isnan(losses.values))
    return (
        f"Found {counted(len(groups), 'group')}, with {percent(rows)} of the rows and "
        f"{percent(np.nansum(loss) / np.nansum(losses.values))} of the "
        f"{'errors' if losses.kind == 'classes' else 'loss'}."
    ) + UNSURE * any(each.low <= losses.overall for each in groups)


def _region_title(found: Failures, members: Bools) -> str:
    """No condition defines a region, so it is told by an example, its words and its classes."""
    parts, losses = [f"rows like {found.inputs.index.name(found.example(members))}"], found.losses
    for keywords in found.inputs.keywords:
        if words := keywords.marking(np.flatnonzero(members), MOST_NAMED):
            parts.append(f"{column_title(keywords.column)} rich in {words.brief}")
    if losses.kind != "numbers":
        judged = members & ~np.isnan(losses.values)
        if classes := _commonest(losses.labels, judged):
            parts.append(f"mostly labelled {classes}")
        if classes := _commonest(losses.predicted, judged & ~losses.right):
            parts.append(f"mistaken for {classes}")
    return ", ".join(parts)


def _commonest(column: Column, rows: Bools) -> str:
    """The one to three classes that hold most of these rows, unless they hold most of all rows."""
    counts = column.take(rows).counts
    order = np.argsort(-counts, kind="stable")[:MOST_NAMED]
    own, overall = (each[order].cumsum() > 2 / 3 * each.sum() for each in (counts, column.counts))
    if not own.any() or overall[own.argmax()]:
        return ""
    return joined(map(column.text, order[: own.argmax() + 1]), word="or")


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
