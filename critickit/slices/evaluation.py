"""A model's failures on the rows of a selection, whose table also holds the model's output."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from critickit.arguments import listed
from critickit.core.progress import job
from critickit.data.reading import read_roles
from critickit.data.tables import Table
from critickit.report import Report, silenced
from critickit.selection.options import SelectionOptions
from critickit.selection.selection import Selection
from critickit.selection.snapshot import Snapshot
from critickit.slices.failures import read_model, related_rows
from critickit.slices.groups import USUAL_COUNT, Failures
from critickit.slices.inputs import Inputs
from critickit.slices.losses import Losses, Measure, measure_of, read_losses
from critickit.steps import snapshot

MODEL_OPTIONS = ("predictions", "loss", "groups", "time")


@dataclass(frozen=True, eq=False)
class Question:
    """A widget's input with what is known of a model, before there is a selection."""

    table: Table
    measure: Measure | None

    @classmethod
    def of(
        cls, given: Any, options: Mapping[str, Any], loss: Any, roles: dict[str, Any]
    ) -> "Question | None":
        """Read the model's output from data and options, or a ``Selection``. None if absent."""
        if roles["predictions"] is None and loss is None:
            if idle := [name for name, role in roles.items() if role is not None]:
                raise TypeError(f"{listed(idle)} applies only beside predictions= or loss=.")
            return None
        if not isinstance(given, Selection):
            own = {role: options.get(role) for role in ("labels", "weights")}
            return cls(*read_model(given, own | roles, loss, options.get("features")))
        features = snapshot(given).features
        source = features.source
        measure = measure_of(loss, source.unwalled(), roles)
        added = read_roles(
            source.unwalled(), roles | {"loss": loss if measure == "given" else None}
        )
        for role in ("predictions", "loss"):
            if used := [e for e in added.role_names.get(role, ()) if e in features.layout.names]:
                raise ValueError(
                    f"{role} ({listed(used)}) is one of the selection's features. Leave it out "
                    "with features=, or pass the data in place of the Selection."
                )
        taken = [name for names in added.role_names.values() for name in names]
        table = replace(
            source,
            names=[name for name in source.names if name not in taken],
            roles={**source.roles, **added.roles},
            role_names={**source.role_names, **added.role_names},
        )
        return cls(table, measure)

    def selection_options(self, options: dict[str, Any]) -> dict[str, Any]:
        """Options under which a selection does not take the model's columns for features."""
        names = self.table.role_names
        if self.table.hand_picked or not any(names[role] for role in names.keys() - options.keys()):
            return options
        reading = SelectionOptions(**{name: options[name] for name in options.keys() - {"kernel"}})
        with silenced():
            usable = reading.encode(self.table, precomputed=False)
        return options | {"features": list(usable.layout.names)}

    def answer(self, now: Snapshot) -> "Evaluation":
        table, features, report = self.table, now.features, Report()
        every = read_losses(table, self.measure, report)
        losses = every.take(features.index.positions)
        if not losses.judged.any():
            raise ValueError("Every labelled row was dropped for its gaps. Pass missing='keep'.")
        if features.gram is not None:
            return Evaluation(losses, None, report)
        if table.has_records:
            related, reading = related_rows(table, report), Report()
            with silenced():
                inputs = Inputs.of(table, related, now.seed, reading)
            _pass_on(reading, report, said=now.report())
        else:
            related = related_rows(replace(features, source=table).table, report)
            inputs, every = Inputs.of_array(features, related), losses
        with job():
            return Evaluation(losses, Failures.of(inputs, every, USUAL_COUNT, now.seed), report)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What a model's predictions say of a selection's rows."""

    #: The losses of the selection's rows. The groups also count those that it dropped from a table.
    losses: Losses
    found: Failures | None
    report: Report

    def by_prototype(self, now: Snapshot) -> list[str]:
        """The mean loss of the rows nearest to each prototype, in words.

        Under a balanced loss it is of the rarest class alone, since the others would swamp it.
        """
        if not (count := len(now.state.prototypes)):
            return []
        losses, stratum = self.losses, self.losses.strata[0]
        rows = stratum.rows & losses.judged
        slots = now.nearest.slot[rows]
        totals = np.bincount(slots, losses.values[rows], count)
        return [
            losses.phrase(losses.texts(total / size, stratum.overall)[0], stratum, size)
            if size
            else ""
            for total, size in zip(totals, np.bincount(slots, minlength=count), strict=True)
        ]


def _pass_on(reading: Report, report: Report, said: Report) -> None:
    """Add the notes and doubts of a reading that the selection has not already ``said``."""
    report.notes += [note for note in reading.notes if note not in said.notes]
    for doubt in reading.doubts:
        if doubt.text not in said.warnings:
            report.add(doubt)
