"""Pairing the rows of several arguments: by their pandas indexes, or else by position."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from critickit.core.arrays import Ints
from critickit.report import Report

_AS_THEY_ARE = slice(None)


@dataclass
class Pairing:
    """Aligns the rows of arguments. The first that has an index of its own sets their order."""

    report: Report = field(default_factory=Report)
    _lengths: dict[str, int] = field(default_factory=dict)
    _leader: "tuple[str, pd.Index[Any]] | None" = None

    @property
    def index(self) -> "pd.Index[Any]":
        return self._leader[1] if self._leader else pd.RangeIndex(max(self._lengths.values()))

    def order(
        self, name: str, index: "pd.Index[Any]", *, labelled: bool, aligned: bool = False
    ) -> Ints | slice:
        """The indexer that puts this argument's rows in the order of the others'.

        With ``aligned``, an index that has other labels is refused, unless it only counts rows.
        """
        self._lengths[name] = len(index)
        if len(set(self._lengths.values())) > 1:
            lengths = ", ".join(f"{each} has {rows:,}" for each, rows in self._lengths.items())
            raise ValueError(f"The arguments differ in length: {lengths} rows.")
        if not labelled:
            return _AS_THEY_ARE
        first, wanted = self._leader = self._leader or (name, index)
        if index is wanted or index.equals(wanted):
            return _AS_THEY_ARE
        same_labels = index.nlevels == wanted.nlevels and index.isin(wanted).all()
        remedies = (
            f"Pair them by label ({name}.loc[{first}.index]), or by position "
            f"({name}.set_axis({first}.index))."
        )
        if same_labels and wanted.isin(index).all():
            if not index.is_unique:
                raise ValueError(
                    f"The index of {name} has that of {first} in another order, and its labels "
                    f"repeat. Put the rows in one order, or pair them by position "
                    f"({name}.set_axis({first}.index))."
                )
            if _counts_rows(index) or _counts_rows(wanted):
                raise ValueError(
                    f"The index of {name} does not match that of {first}: one counts from 0, and "
                    f"the other has those numbers in another order. {remedies}"
                )
            self.report.note(f"Paired the rows of {first} and {name} by their index.")
            return index.get_indexer(wanted)
        if aligned and not _counts_rows(index):
            raise ValueError(f"The index of {name} does not match that of {first}. {remedies}")
        self.report.note(
            f"The rows of {first} and {name} were paired by position; their indexes differ, and "
            f"the result has that of {first}."
        )
        return _AS_THEY_ARE


def _counts_rows(index: "pd.Index[Any]") -> bool:
    return index.equals(pd.RangeIndex(len(index)))
