"""A selection's options: checked, and turned into an engine."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from critickit.arguments import flag, one_of, whole_number
from critickit.core.means import method_for
from critickit.data.columns import Column
from critickit.data.encoding import SCALES, Encoding, Saved, encode, encode_gram
from critickit.data.features import Features
from critickit.data.frames import stated_rows
from critickit.data.missing import POLICIES
from critickit.data.reading import read, read_gram
from critickit.data.tables import Table
from critickit.report import Report
from critickit.selection.engine import Engine
from critickit.selection.kernel_choice import finds_its_gamma, is_precomputed
from critickit.selection.target import read_target, without_unshared

MOST_EXACT_ROWS = 2_000_000


@dataclass(frozen=True, eq=False)
class SelectionOptions:
    features: Any = None
    labels: Any = None
    weights: Any = None
    ordinal: bool = True
    class_local: bool = False
    scale: str | None = "auto"
    missing: str = "keep"
    subsample: int | str | None = "auto"
    seed: int = 0
    text: Literal["drop", "keep"] = "keep"
    target: Any = None

    def __post_init__(self) -> None:
        one_of("scale", self.scale, SCALES)
        one_of("missing", self.missing, (*POLICIES, "keep"))
        one_of("text", self.text, ("drop", "keep"))
        flag("ordinal", self.ordinal)
        whole_number("seed", self.seed)
        if isinstance(self.subsample, str):
            one_of("subsample", self.subsample, ("auto", "landmarks", None))
        elif self.subsample is not None:
            whole_number("subsample", self.subsample, 2)
        if flag("class_local", self.class_local) and self.labels is None:
            raise ValueError("class_local=True needs labels=.")

    def prepare(self, data: Any, kernel: Any = "rbf") -> Features:
        precomputed = is_precomputed(kernel)
        table, options = self.read(data, precomputed=precomputed), self
        # A gamma that the user gives, or that is part of their kernel, is in the array's own units.
        if self.scale == "auto" and not table.tabular and not finds_its_gamma(kernel):
            options = replace(self, scale=None)
        return options.encode(table, precomputed=precomputed)

    def read(self, data: Any, *, precomputed: bool) -> Table:
        rows = stated_rows(data if self.target is None else self.target)
        if self.subsample is None and isinstance(rows, int) and rows > MOST_EXACT_ROWS:
            raise ValueError(
                f"subsample=None takes at most {MOST_EXACT_ROWS:,} rows, since its time grows with "
                "their square. Pass subsample='auto', or a number of rows."
            )
        roles = {"labels": self.labels, "weights": self.weights}
        return (read_gram if precomputed else read)(data, roles, self.features)

    def encode(self, table: Table, *, precomputed: bool, saved: Saved | None = None) -> Features:
        needed, seed = bool(self.class_local), int(self.seed)
        encoding = Encoding(self.missing, self.scale, bool(self.ordinal), self.text, needed, seed)
        if precomputed:
            return encode_gram(table, encoding, Report())
        if self.target is not None:
            table = without_unshared(table, self.target, saved.schema.features if saved else ())
        return encode(table, encoding, Report(), saved)

    def engine(self, features: Features) -> Engine:
        if self.class_local and features.labels:
            _warn_of_tiny_classes(features.labels, features.report)
        target = None if self.target is None else read_target(features, self.target, self.missing)
        rows = len((target or features).index)
        if isinstance(method := method_for(self.subsample, rows, len(features.index)), int):
            whole = "the target's" if target else "the"
            features.report.note(
                f"Estimated the kernel mean against {method:,} of {whole} {rows:,} rows. "
                "Every row is still a candidate."
            )
        return Engine(features, bool(self.class_local), method, int(self.seed), target)


OPTION_NAMES = ("kernel", *(each.name for each in fields(SelectionOptions)))


def _warn_of_tiny_classes(labels: Column, report: Report) -> None:
    """Warn of too many classes: under the class-local kernel, a lone row resembles nothing."""
    classes, rows = len(labels.levels), len(labels.values)
    if classes > max(rows / 3, 10):
        report.warn(
            "tiny classes",
            f"labels has {classes:,} classes in {rows:,} rows, so with class_local=True the picks "
            "mean little. Bin the labels, or leave class_local off.",
            columns=[labels.name],
        )
