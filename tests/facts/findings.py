"""Confirms each cell that a finding quotes, and each number of rows that it counts.

A sentence may hold no other number, apart from a model's estimate of what was meant.
"""

import ast
import re

import numpy as np
import pandas as pd

import critickit as ck
from tests.facts.oracle import NUMBER, Careful

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
CELL = rf"{QUOTED}|-?\d+(?:\.\d+)?(?:e[-+]\d+)?|True|False|missing"
COUNT = r"\d[\d,]*(?<!,)"
ESTIMATES = (
    r"columns suggest .*|[\d.]+ times as far|like \d+ other rows?|where \S+ would fit"
    r"|[\d,]+ other rows? look like|[\d,.]+ times too"
)


def confirm_findings(frame):
    """With a slip in each column."""
    frame = frame.copy()
    for row, (name, series) in enumerate(frame.items()):
        if series.dtype.kind == "f" or isinstance(series[row], str):
            slip = series[row] * 1000 if series.dtype.kind == "f" else f"{series[row]}x"
            frame.loc[row, name] = slip
    table, findings = Careful(frame), ck.Cleaning(frame).findings.to_dataframe()
    return sum(Sentence(table, found).confirm() for found in findings[:100].itertuples())


class Sentence:
    def __init__(self, table, found):
        self.table, self.text = table, found.text
        self.name, self.row = found.feature, found.position
        self.others = table.typed.index != self.row

    def confirm(self):
        names = "|".join(map(re.escape, sorted(self.table.typed, key=len, reverse=True)))
        cell, count, name = f"({CELL})", f"({COUNT})", f"({names})"
        claims = {
            rf"(?:^|but ){name} is {cell}": self.own_cell,
            rf"(?:before|after|below|above) its {name} of {cell}": self.own_cell,
            rf"where {count} (other )?rows? ha(?:ve|s) {cell}(?: to {cell})?": self.usual_values,
            rf"where {count} other rows? have (?:numbers|dates|times)": self.readable,
            rf"here and in {count} other row": self.repeats,
            rf"which have {count} values of {name}": self.distinct,
            rf"(?:{count} of )?the {count} (other )?rows with {name} {cell} have "
            rf"(?:{name} )?{cell}(?:, and this one has {cell})?": self.peers,
            rf"(before|after|below|above) its {name} of (?:{CELL}), unlike in {count}": self.order,
            rf"(nearly )?repeats row {count}(?: in all but (.*))?": self.twin,
            rf"as in row {count}, though the two rows differ and {count} others": self.shared_id,
        }
        unchecked, confirmed = list(self.text), 0
        for pattern, is_true in claims.items():
            for match in re.finditer(pattern, self.text):
                assert is_true(*match.groups()), (is_true.__name__, self.text)
                unchecked[match.start() : match.end()] = " " * len(match[0])
                confirmed += 1
        rest = re.sub(f"{ESTIMATES}|{QUOTED}|{names}", "", "".join(unchecked))
        assert not NUMBER.search(rest), self.text
        return confirmed

    def holds(self, name, written):
        """The rows that have a value as a sentence writes it."""
        series = self.table.typed[name]
        if written == "missing":
            return series.isna()
        if not isinstance(value := ast.literal_eval(written), str):
            numbers = pd.to_numeric(series, "coerce").astype(float)
            return pd.Series(np.isclose(numbers, value, rtol=1e-7, atol=0))
        excerpt = ".*".join(map(re.escape, value.split("…")))
        return series.str.fullmatch(excerpt, flags=re.DOTALL, na=False)

    def own_cell(self, name, written):
        return self.holds(name, written)[self.row]

    def usual_values(self, count, other, first, last):
        rows = self.holds(self.name, first)
        if last:
            values = self.table.frame[self.name]
            rows = values.between(values[rows].min(), values[self.holds(self.name, last)].max())
        return count == _count(rows & self.others if other or not last else rows)

    def readable(self, count):
        return count == _count(self.table.frame[self.name].notna())

    def repeats(self, count):
        return count == _count(self._alike & self.others)

    def distinct(self, count, name):
        return count == f"{self.table.typed[name][self._alike].nunique():,}"

    def peers(self, agreeing, count, other, key, value, name, written, own):
        rows = self.holds(key, value) & (self.others if other else True)
        # Of a flag and an amount, the sentence may begin with either.
        names = [name or self.name] if other else re.findall(r"(?:^|but )(.+?) is ", self.text)
        counts = [_count(rows & self.holds(each, written)) for each in names if each != key]
        true_of_row = own is None or self.own_cell(name, own)
        return count == _count(rows) and (agreeing or count) in counts and true_of_row

    def order(self, way, name, count):
        margins = self.table.frame[self.name] - self.table.frame[name]
        margins *= 1 if way in ("before", "below") else -1
        return margins[self.row] < 0 and count == _count(margins >= 0)

    def twin(self, nearly, other, but):
        pair = self.table.frame.iloc[[self.row, int(other)]]
        differing = [name for name in pair if pair[name].nunique(dropna=False) > 1]
        return nearly or all(repr(name) in (but or "") for name in differing)

    def shared_id(self, other, count):
        once = self.table.typed[self.name].value_counts() == 1
        return self._alike[int(other)] and count == _count(once)

    @property
    def _alike(self):
        return self.table.typed[self.name] == self.table.typed[self.name][self.row]


def _count(rows):
    return f"{rows.sum():,}"
