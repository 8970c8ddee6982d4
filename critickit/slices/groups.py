"""What a search found: each group's figures, its sentence and its example, and the verdict."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from critickit.arguments import counted, joined
from critickit.core.arrays import Bools, Ints
from critickit.core.blocks import seeded_rows
from critickit.data.columns import Column
from critickit.data.facts import Fact, Values
from critickit.data.formatting import column_title, percent
from critickit.data.marks import group_marks
from critickit.data.statements import Kind
from critickit.slices.inputs import Inputs, gower_distances
from critickit.slices.losses import Losses
from critickit.slices.search import FEWEST_ROWS, Slice, find_slices, is_searchable

USUAL_COUNT = 5
#: The medoid is sought among at most this many of a group's failures.
MOST_COMPARED = 200
MOST_NAMED = 3
#: A sentence gives the direction of a group's errors if at least this share of them have it.
ONE_SIDED = 0.75
ONE_UNIT = " Related rows count as one, so a single set of them may still do badly."
UNSURE = " One is not certain, since its interval reaches the overall loss: label more rows."


@dataclass(frozen=True, eq=False)
class Failures:
    inputs: Inputs
    losses: Losses
    groups: list[Slice]

    @classmethod
    def of(cls, inputs: Inputs, losses: Losses, count: int, seed: int) -> "Failures":
        return cls(
            inputs, losses, find_slices(inputs, losses, max(count, USUAL_COUNT), seed)[:count]
        )

    def facts(self, group: Slice) -> tuple[Fact, ...]:
        """The mean loss of all the group's rows, of its held-out ones, and of its stratum."""
        loss = Values(Column("loss", "number", self.losses.values), self.inputs.index.positions)
        return tuple(
            loss.take(rows).mean() for rows in (group.members, group.held_out, group.stratum.rows)
        )

    @cached_property
    def sentences(self) -> list[str]:
        return [f"{self.title(group)}: {self.account(group)}" for group in self.groups]

    def title(self, group: Slice) -> str:
        """A group's title: its conditions or, for a region, what its rows have in common."""
        return ", ".join(group.conditions.values()) or self._region_title(group)

    def account(self, group: Slice) -> str:
        """A group's mean loss in words, beside the overall and the held-out loss."""
        own, held_out, overall = self.losses.texts(*(fact.value for fact in self.facts(group)))
        return (
            f"{self.losses.phrase(own, group.stratum)}, against {overall} overall "
            f"({held_out} on held-out rows){self._direction(group)}"
        )

    @property
    def summary(self) -> str:
        return f"{self.losses.summary} {self.verdict}"

    @property
    def verdict(self) -> str:
        """The outcome of the search in words, or why no search was possible."""
        losses = self.losses
        judged = losses.values[losses.judged]
        rows = counted(len(judged), "labelled row")
        if not judged.any():
            return f"The model makes no errors on the {rows}."
        if losses.bounds == (0, 1) and (judged == 1).all():
            return f"The model is wrong on every one of the {rows}, so no group stands out."
        too_few = f"It takes {FEWEST_ROWS} labelled rows to confirm a group, and there are too few"
        small = [each for each in losses.strata if np.sum(each.rows & losses.judged) < FEWEST_ROWS]
        if len(small) == len(losses.strata):
            return f"{too_few}{' of each class' * (len(small) > 1)}."
        return self._outcome() + "".join(f" {too_few}{each.where}." for each in small[:1])

    def example(self, among: Bools) -> int:
        """The medoid of these rows' failures: the one that lies nearest to the others."""
        loss = np.where(among, self.losses.values, np.nan)
        failing = loss >= min(np.nanmean(loss), np.nanmax(loss))  # a mean may round up
        wrong = failing & ~self.losses.right
        rows = np.flatnonzero(wrong if wrong.any() else failing)
        rows = rows[seeded_rows(len(rows), MOST_COMPARED, seed=0)]
        return int(rows[self.inputs.squared_distances(rows, rows).sum(axis=1).argmin()])

    def example_pair(self, group: Slice, among: Bools) -> Ints:
        """A typical failure, and the nearest row that the model got right, as far as they exist."""
        if not (self.losses.values[group.members & among] > group.stratum.overall).any():
            return np.empty(0, np.intp)
        failure = np.array([self.example(group.members & among)])
        right = np.flatnonzero(among & group.stratum.rows & self.losses.right)
        if not (right := np.setdiff1d(right, failure)).size:
            return failure
        return np.append(failure, right[self.inputs.squared_distances(failure, right).argmin()])

    def differences(self, group: Slice, pair: Ints) -> dict[Column, float]:
        """How far apart two rows lie in each column: the group's own first, then the farthest."""
        one, other = pair[:1], pair[-1:]
        gaps = {each: gower_distances(each, one, other).item() for each in self.inputs.columns}
        order = sorted(gaps, key=lambda each: (each.name not in group.conditions, -gaps[each]))
        return {each: gaps[each] for each in order}

    def _outcome(self) -> str:
        losses, groups = self.losses, self.groups
        if not groups:
            within = " within each class" * (len(losses.strata) > 1)
            even = f"The errors are spread evenly{within}, as far as the rows can show."
            return even + ONE_UNIT if self.inputs.related.by_group else even
        members = np.any([each.members for each in groups], axis=0)
        shares = [f"{percent(members[losses.judged].mean())} of the rows"] * (not losses.strata[1:])
        for stratum in losses.strata if losses.bounds[0] == 0 else ():
            if (own := np.nansum(losses.values[members & stratum.rows])) > 0:
                share = percent(own / np.nansum(losses.values[stratum.rows]))
                shares.append(
                    f"{share} of the {'errors' if losses.binary else 'loss'}{stratum.where}"
                )
        unsure = not all(each.certain for each in groups)
        spread = (
            f" The errors{each.where} are spread evenly."
            for each in losses.strata
            if each.rare and is_searchable(losses, each) and not members[each.rows].any()
        )
        found = f"Found {counted(len(groups), 'group')}, with {joined(shares)}."
        return found + "".join(spread) + UNSURE * unsure

    def _direction(self, group: Slice) -> str:
        if not (model := self.losses.predictions) or model.kind != "numbers":
            return ""
        errors = (model.predicted.values - model.labels.values)[group.members & self.losses.judged]
        share, side = max(((errors > 0).mean(), "high"), ((errors < 0).mean(), "low"))
        return f"; too {side} in {percent(share)}" if share >= ONE_SIDED else ""

    def _region_title(self, group: Slice) -> str:
        """A region has no conditions, so its title gives an example, its words and its traits."""
        members, losses, vectors = group.members, self.losses, self.inputs.vectors
        assert vectors is not None
        parts, traits = [f"rows like {self.inputs.index.name(self.example(members))}"], []
        named = {each.name for each in self.inputs.columns if isinstance(each.name, str)}
        for said in group_marks(vectors, [np.flatnonzero(members)])[0]:
            if said.kind is Kind.WORDS:
                parts.append(f"{column_title(said.feature)} rich in {said.brief}")
            elif said.feature in named:
                traits.append(f"{column_title(said.feature)} {said.brief}")
        if (model := losses.predictions) and model.kind != "numbers":
            judged, stratum = members & losses.judged, group.stratum.rows
            if classes := _commonest(model.labels.take(stratum), judged[stratum]):
                traits = [f"mostly labelled {classes}"]  # which says more than some pixels do
            if classes := _commonest(model.predicted, judged & ~losses.right):
                traits.append(f"mistaken for {classes}")
        return ", ".join(parts + traits)


def _commonest(column: Column, rows: Bools) -> str:
    """The one to three classes that hold most of these rows, unless they hold most of all rows."""
    counts = column.take(rows).counts
    order = np.argsort(-counts, kind="stable")[:MOST_NAMED]
    own, overall = (each[order].cumsum() > 2 / 3 * each.sum() for each in (counts, column.counts))
    if not own.any() or overall[own.argmax()]:
        return ""
    return joined(map(column.text, order[: own.argmax() + 1]), word="or")
