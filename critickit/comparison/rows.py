"""What changed in whole rows: a link between two columns, or the share of duplicates."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from critickit.comparison.comparison import Comparison
from critickit.comparison.findings import SUDDEN
from critickit.core.arrays import Floats
from critickit.core.blocks import row_keys
from critickit.data.classes import Pooled
from critickit.data.facts import Fact
from critickit.data.features import Features
from critickit.data.formatting import column_name, figure, percents_apart
from critickit.data.statements import quoted


class Part(NamedTuple):
    """A column of the kernel's matrix, in the user's terms."""

    column: Hashable
    of: Literal["values", "gaps", "class"]
    level: Any = None


@dataclass(frozen=True)
class RowFinding:
    #: What follows a full stop, with a small first letter.
    clause: str
    #: After, and then before.
    facts: tuple[Fact, ...]
    #: The least share of rows that would have to change.
    weight: float

    @property
    def duplicates(self) -> bool:
        return self.facts[0].statistic == "share duplicated"

    @property
    def linked(self) -> list[Hashable]:
        """The columns that it names."""
        return [] if self.duplicates else [part.column for part in self.facts[0].argument]


def changed_link(found: Comparison) -> RowFinding | None:
    """The test chose the pair on a sample. Its correlations are Spearman's, over all rows."""
    if not (link := found.link):
        return None
    layout = found.features.layout
    owners = (
        [layout.columns[owner] for owner in layout.owners[list(link.pair)]]
        if layout.columns
        else []
    )
    if any(isinstance(each.conversion, Pooled) for each in owners):  # no class of the user's own
        return None
    parts, names, values = zip(*(_part(found.features, place) for place in link.pair), strict=True)
    frame, facts = pd.DataFrame(dict(enumerate(values))), []
    for rows in map(np.flatnonzero, (found.after, ~found.after)):
        correlation = frame.take(rows).corr("spearman").to_numpy()[0, 1]
        facts.append(Fact("rank correlation", parts[0].column, rows, correlation, parts))
    new, old = (figure(round(fact.value, 2) + 0.0) for fact in facts)
    if new == old or np.isnan([fact.value for fact in facts]).any():
        return None
    figures = f"rank correlation {found.sides.versus(new, old)}"
    clause = f"{' and '.join(names)} go together in another way ({figures})"
    return RowFinding(clause, tuple(facts), link.effect)


def changed_duplicates(found: Comparison) -> RowFinding | None:
    """Gaps and floods make a few more rows repeat too, which says nothing new."""
    if not found.repeats:
        return None
    pair, keys, facts = found.pair, found.keys, []
    if aside := pair.whole([each.place for each in found.set_aside]):
        keys = row_keys(np.column_stack([keys, *(column.values for column in aside)]))
    names = tuple(name for name in pair.names if name not in pair.ids)
    for rows in map(np.flatnonzero, (found.after, ~found.after)):
        share = 1 - len(np.unique(keys[rows])) / len(rows)
        facts.append(Fact("share duplicated", names, rows, share))
    new, old = (fact.value for fact in facts)
    if max(old, new) <= (SUDDEN if found.changed else 1) * min(old, new):
        return None
    what = f"{'more' if new > old else 'fewer'} rows are duplicates {found.sides.now}"
    figures = found.sides.versus(*percents_apart([new, old]))
    clause = f"{what}{', but for their IDs' * bool(pair.ids)} ({figures})"
    return RowFinding(clause, tuple(facts), abs(new - old))


def _part(features: Features, place: int) -> tuple[Part, str, Floats]:
    """With its name in a sentence, and its value in each row."""
    layout = features.layout
    feature = int(layout.owners[place])
    (column,) = features.columns(None, [feature])
    name = column_name(column.name)
    if place >= layout.starts[-1]:
        return Part(column.name, "gaps"), f"the gaps in {name}", column.missing.astype(np.float64)
    if not column.has_levels:
        return Part(column.name, "values"), name, column.values
    code = int(place - layout.starts[feature])
    part = Part(column.name, "class", column.levels[code])
    return part, f"{name} = {quoted(column, code)}", (column.values == code).astype(np.float64)
