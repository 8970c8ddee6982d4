"""An estimate with the arguments that it came from, so that one of them can be changed."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from critickit.arguments import whole_number
from critickit.information.estimate import Estimate
from critickit.information.options import EstimateOptions


@dataclass(frozen=True, eq=False)
class Question:
    """A change makes a new one, so a refusal or an interrupt loses nothing."""

    arguments: dict[str, object]  # x, y and given
    data: object
    estimate: Estimate

    @classmethod
    def of(
        cls,
        arguments: dict[str, object],
        data: object,
        options: EstimateOptions,
        lag: int,
        past: int,
    ) -> "Question":
        estimate = Estimate.read(arguments, data, options, whole_number("lag", lag), past)
        # The table as it was read spares later questions the conversion.
        return cls(arguments, None if data is None else estimate.sample.table, estimate)

    @property
    def columns(self) -> list[Hashable]:
        table = self.estimate.sample.table
        return list(table.all_names) if table else []

    def names_of(self, argument: str) -> list[Hashable]:
        """The table's columns that an argument stands for: none, if it has values of its own."""
        table = self.estimate.sample.table
        return table.role_names.get(argument, []) if table else []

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
        return self.of(arguments, self.data, options, sample.lag, sample.past)

    def with_time(self, lag: int, past: int) -> "Question":
        return self.of(self.arguments, self.data, self._options(conditional=bool(past)), lag, past)

    def _options(self, conditional: bool) -> EstimateOptions:
        """KSG2 has no conditional form, so it gives way."""
        options = self.estimate.options
        return replace(options, estimator="ksg1") if conditional else options
