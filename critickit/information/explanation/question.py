"""An estimate with the arguments that it came from, so that one of them can be changed."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from critickit.arguments import whole_number
from critickit.data.frames import take_columns
from critickit.information.estimate import Estimate
from critickit.information.inputs import DataArgument
from critickit.information.options import EstimateOptions


@dataclass(frozen=True, eq=False)
class Question:
    """A change makes a new one, so a refusal or an interrupt loses nothing."""

    arguments: dict[str, object]  # x, y and given
    table: DataArgument | None
    estimate: Estimate

    @classmethod
    def of(
        cls,
        arguments: dict[str, object],
        table: DataArgument | None,
        options: EstimateOptions,
        lag: int,
        past: int,
    ) -> "Question":
        single = whole_number("lag", lag)
        return cls(arguments, table, Estimate.read(arguments, table, options, single, past))

    @property
    def columns(self) -> list[Hashable]:
        return list(self.table.frame.columns) if self.table else []

    def names_of(self, argument: str) -> list[Hashable]:
        """The table's columns that an argument names: none, if it holds values of its own."""
        value = self.arguments[argument]
        if value is None or not (self.table and self.table.is_named_by(value)):
            return []
        return list(take_columns(self.table.frame, value, argument).columns)

    def with_options(self, **changes: Any) -> "Question":
        options = replace(self.estimate.options, **changes)
        if options == self.estimate.options:
            return self
        return replace(self, estimate=Estimate.of(self.estimate.sample, options))

    def with_column(self, argument: str, column: int | None) -> "Question":
        sample = self.estimate.sample
        value = None if column is None else [self.columns[column]]
        options = self._options(conditional=argument == "given" and column is not None)
        arguments = self.arguments | {argument: value}
        return self.of(arguments, self.table, options, sample.lag, sample.past)

    def with_time(self, lag: int, past: int) -> "Question":
        return self.of(self.arguments, self.table, self._options(conditional=bool(past)), lag, past)

    def _options(self, conditional: bool) -> EstimateOptions:
        """KSG2 has no conditional form, so it gives way."""
        options = self.estimate.options
        return replace(options, estimator="ksg1") if conditional else options
