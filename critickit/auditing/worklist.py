"""What a cleaning starts from: the user's table, and its findings by number. Neither changes."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np

from critickit.arguments import joined
from critickit.auditing.auditing import Audit, examine
from critickit.auditing.finding import Finding
from critickit.core.arrays import Bools, Ints
from critickit.data.editing import Original
from critickit.data.formatting import column_title
from critickit.data.index import SampleIndex
from critickit.data.reading import read
from critickit.report import Report


@dataclass(frozen=True, eq=False)
class Worklist:
    """Findings are numbered story by story. Each list here has an entry for each of them."""

    audit: Audit
    table: Original
    #: Labels that were given beside the table.
    labels: Original | None
    #: The columns that may be edited: those that ``features=`` lets through, and the labels.
    names: list[Hashable]
    #: Whether the data came as columns, and whether ``features=`` keeps some of them out of sight.
    has_records: bool
    walled: bool

    @classmethod
    def of(cls, data: Any, labels: Any, features: Any, seed: int) -> Self:
        table = read(data, {"labels": labels}, features)
        original, role, apart = Original.of(data), table.role("labels"), None
        if role and not table.role_names["labels"]:
            if original.has(role.name):
                raise ValueError(
                    f"data has a column {role.name!r}, and the labels that were given beside it go "
                    f"by that name too. Rename the column, or pass labels={role.name!r}."
                )
            apart = Original.of_labels(labels, table, role.name)
        names = [*table.names, *([role.name] if role else [])]
        audit = examine(table, seed, Report())
        return cls(audit, original, apart, names, table.has_records, features is not None)

    def __len__(self) -> int:
        return len(self.findings)

    @property
    def findings(self) -> list[Finding]:
        return self.audit.findings

    @property
    def index(self) -> SampleIndex:
        return self.audit.audited.index

    @cached_property
    def stories(self) -> list[range]:
        """The numbers of each story's findings."""
        ends = accumulate(map(len, self.audit.stories), initial=0)
        return [range(start, end) for start, end in pairwise(ends)]

    @cached_property
    def story_numbers(self) -> Ints:
        return np.repeat(np.arange(len(self.stories)), list(map(len, self.stories)))

    @cached_property
    def positions(self) -> Ints:
        return self.index.positions[[each.row for each in self.findings]]

    @cached_property
    def features(self) -> list[Hashable]:
        """The name of each finding's column, or None for a whole row."""
        return [each.column and each.column.name for each in self.findings]

    @cached_property
    def sure(self) -> Bools:
        return np.array([each.sure for each in self.findings], bool)

    @cached_property
    def values(self) -> list[Any]:
        """The cells as the user's table has them. A whole row has None."""
        values: list[Any] = []
        for numbers in self.stories:  # each is about one column
            name, positions = self.features[numbers[0]], self.positions[numbers].tolist()
            whole = name is None
            values += [None] * len(numbers) if whole else self.owner(name).cells(name, positions)
        return values

    @cached_property
    def suggestions(self) -> list[Any]:
        """The suggested values, in the types of their columns. None leaves a gap."""
        given = list(zip(self.features, (each.suggestion for each in self.findings), strict=True))
        typed = {
            (name, value): self.owner(name).suggested(name, value)
            for name, value in set(given)
            if value is not None
        }
        return list(map(typed.get, given))

    def owner(self, name: Hashable) -> Original:
        """The user's object that holds a column: the table, or the labels beside it."""
        return self.labels if self.labels and self.labels.has(name) else self.table

    def about(self, name: Hashable, positions: Iterable[int]) -> list[int]:
        """The numbers of the findings on these cells of a column or, for None, on whole rows."""
        numbers = np.array([n for n, each in enumerate(self.features) if each == name], np.intp)
        return list(numbers[np.isin(self.positions[numbers], list(positions))].tolist())

    def subjects(self, numbers: Iterable[int]) -> str:
        """List in words the columns that these findings concern, the commonest first."""
        names = Counter(map(self.features.__getitem__, numbers)).most_common()
        return joined(
            ("whole rows" if name is None else column_title(name) for name, _ in names), 3
        )
