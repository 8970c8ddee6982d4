"""The earlier entry points, over the reader, until their callers have moved."""
# mypy: ignore-errors

from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from critickit.data import columns, frames, matrices, outliers, policy, series, untidy
from critickit.data.encoding import encode, encode_columns
from critickit.data.index import SampleIndex
from critickit.data.reading import read
from critickit.data.tables import Table
from critickit.report import Report

coded, read_column = series.coded, series.read_column
read_columns = read_features = series.read_columns
one_hot, outlier_doubt = columns.one_hot, outliers.outlier_doubt


@dataclass(frozen=True)
class Choices:
    features: Any = None
    labels: Any = None
    missing: str = "drop"
    most_levels: int | None = 50
    check_distances: bool = True

    def policy(self, scale=None):
        return policy.Policy(
            self.missing, scale, most_levels=self.most_levels, check_distances=self.check_distances
        )


@dataclass
class _Read:
    frame: Any
    columns: Any
    labels: Any


def prepare(data, choices, scale):
    table = read(data, {"labels": choices.labels}, choices.features)
    return encode(table, choices.policy(scale), Report())


def read_table(data, choices, report):
    table = read(data, {"labels": choices.labels}, choices.features)
    return _Read(table.frame, policy.usable(table, choices.policy(), report), table.role("labels"))


def prepare_table(old, choices, scale, report):
    table = Table.of(old.all_names, SampleIndex.whole(old.index.index), frame=old.index)
    return encode_columns(table, old.all_names, choices.policy(scale), report)


def _table(own):
    return Table.of(own, SampleIndex.whole(range(len(own[0].values))))


def usable_columns(own, report, most_levels=50):
    rule = policy.Policy(most_levels=most_levels, keeps_row_numbers=True)
    causes = {c: why for c in own if (why := policy._cause(c, _table(own), rule))}
    causes = {c: why for c, why in causes.items() if why.kind != "row numbers" or c.levels}
    if len(causes) == len(own):
        raise policy._nothing_usable(_table(own), causes)
    policy._leave_out(causes, rule, report)
    return [c for c in own if c not in causes]


def without_counters(own, report, *, leave_out):
    rest = [c for c in own if not (c.kind == "number" and policy.is_row_id(c))]
    return (rest or own) if leave_out else own


def warn_of_untidy(own, report):
    untidy.check(_table(own), own, "drop", report)


def take_columns(frame, names, argument):
    return frame.iloc[:, frames.find_columns(list(frame.columns), names, argument)]


@contextmanager
def blaming_the_file(frame, report):
    yield


def missing_counts(matrix, names, argument):
    return matrices.without_infinities(matrix, names)[1]
