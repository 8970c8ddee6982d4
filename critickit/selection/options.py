"""A selection's options: checked, and turned into an engine."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from critickit.arguments import flag, one_of, whole_number
from critickit.samples.features import Choices, Features, prepare
from critickit.samples.labels import warn_of_tiny_classes
from critickit.samples.missing import POLICIES
from critickit.samples.precomputed import prepare_precomputed
from critickit.selection.engine import Engine

MOST_AUTO_EXACT_ROWS = 100_000
MOST_EXACT_ROWS = 2_000_000
#: Kernel values that "auto" spends on the kernel mean: about a minute on two cores.
AUTO_PAIRS = 1.5e10
AUTO_ROWS = (10_000, 50_000)


@dataclass(frozen=True, eq=False)
class Options:
    features: Any = None
    labels: Any = None
    class_local: bool = False
    scale: str | None = "auto"
    missing: str = "drop"
    subsample: int | str | None = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        one_of("scale", self.scale, ("auto", "std", None))
        one_of("missing", self.missing, POLICIES)
        whole_number("seed", self.seed)
        if isinstance(self.subsample, str):
            one_of("subsample", self.subsample, ("auto", None))
        elif self.subsample is not None:
            whole_number("subsample", self.subsample, 2)
        if flag("class_local", self.class_local) and self.labels is None:
            raise ValueError("class_local=True needs labels=.")

    def prepare(self, data: Any, *, precomputed: bool) -> Features:
        rows = next(iter(getattr(data, "shape", ())), 0)
        if self.subsample is None and rows > MOST_EXACT_ROWS:
            raise ValueError(
                f"subsample=None takes at most {MOST_EXACT_ROWS:,} rows, since its time grows with "
                "their square. Pass subsample='auto', or a number of rows."
            )
        choices = Choices(self.features, self.labels, self.missing, bool(self.class_local))
        return (prepare_precomputed if precomputed else prepare)(data, choices, self.scale)

    def reference_rows(self, n: int) -> int | None:
        """How many of n rows estimate the kernel mean; None when it is exact."""
        if self.subsample == "auto":
            return int(np.clip(AUTO_PAIRS / n, *AUTO_ROWS)) if n > MOST_AUTO_EXACT_ROWS else None
        return None if self.subsample is None or int(self.subsample) >= n else int(self.subsample)

    def engine(self, features: Features) -> Engine:
        n = len(features.index)
        if self.class_local and features.labels:
            warn_of_tiny_classes(features.labels, features.report)
        if reference := self.reference_rows(n):
            features.report.note(
                f"Estimated the kernel mean against {reference:,} of the {n:,} rows. "
                "Every row is still a candidate."
            )
        return Engine(features, bool(self.class_local), reference, int(self.seed))


OPTION_NAMES = ("kernel", *(field.name for field in fields(Options)))
