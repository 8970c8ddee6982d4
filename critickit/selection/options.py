"""A selection's options: checked, and turned into an engine."""

from dataclasses import dataclass, fields
from typing import Any

from critickit.arguments import flag, one_of, whole_number
from critickit.core.means import method_for
from critickit.data import format_1
from critickit.data.features import Choices, Features, prepare
from critickit.data.frames import stated_rows
from critickit.data.missing import POLICIES
from critickit.data.precomputed import prepare_precomputed
from critickit.data.roles import warn_of_tiny_classes
from critickit.selection.engine import Engine

MOST_EXACT_ROWS = 2_000_000


@dataclass(frozen=True, eq=False)
class SelectionOptions:
    features: Any = None
    labels: Any = None
    weights: Any = None
    ordinal: bool = False
    class_local: bool = False
    scale: str | None = "auto"
    missing: str = "drop"
    subsample: int | str | None = "auto"
    seed: int = 0
    #: Whether the data is read as it was for format 1. Only a saved file sets it.
    format_1_reading: bool = False

    def __post_init__(self) -> None:
        one_of("scale", self.scale, ("auto", "std", None))
        one_of("missing", self.missing, (*POLICIES, "keep"))
        flag("ordinal", self.ordinal)
        whole_number("seed", self.seed)
        if isinstance(self.subsample, str):
            one_of("subsample", self.subsample, ("auto", "landmarks", None))
        elif self.subsample is not None:
            whole_number("subsample", self.subsample, 2)
        if flag("class_local", self.class_local) and self.labels is None:
            raise ValueError("class_local=True needs labels=.")

    def prepare(self, data: Any, *, precomputed: bool) -> Features:
        rows = stated_rows(data)
        if self.subsample is None and isinstance(rows, int) and rows > MOST_EXACT_ROWS:
            raise ValueError(
                f"subsample=None takes at most {MOST_EXACT_ROWS:,} rows, since its time grows with "
                "their square. Pass subsample='auto', or a number of rows."
            )
        choices = Choices(
            self.features,
            self.as_read(self.labels),
            self.missing,
            labels_needed=bool(self.class_local),
            weights=self.weights,
            ordinal=bool(self.ordinal),
        )
        return (prepare_precomputed if precomputed else prepare)(
            self.as_read(data), choices, self.scale
        )

    def as_read(self, data: Any) -> Any:
        return format_1.as_released(data) if self.format_1_reading else data

    def engine(self, features: Features) -> Engine:
        if self.class_local and features.labels:
            warn_of_tiny_classes(features.labels, features.report)
        rows = len(features.index)
        if isinstance(method := method_for(self.subsample, rows), int):
            features.report.note(
                f"Estimated the kernel mean against {method:,} of the {rows:,} rows. "
                "Every row is still a candidate."
            )
        return Engine(features, bool(self.class_local), method, int(self.seed))


OPTION_NAMES = (
    "kernel",
    *(f.name for f in fields(SelectionOptions) if f.name != "format_1_reading"),
)
