"""The chosen row in words and symbols."""

from typing import TypedDict

from critickit.data.columns import MISSING, Column
from critickit.information.explanation.formula import Key, Term, legend, terms
from critickit.information.explanation.neighbourhood import Neighbourhood
from critickit.information.explanation.remarks import remarks
from critickit.information.explanation.sides import gaps_in, own_columns

MOST_VALUES = 6


class Value(TypedDict):
    """One of the chosen row's cells, with the letter of its variable."""

    letter: str
    name: str
    text: str


class Words(TypedDict):
    heading: str
    values: list[Value]
    legend: list[Key]
    terms: list[Term]
    value: str
    remarks: list[str]


def three_digits(value: float) -> str:
    return f"{value:#.3g}".rstrip(".").replace("-", "−") if value else "0"


def explanation(around: Neighbourhood) -> Words:
    estimate, row = around.estimate, around.row
    index, units = estimate.problem.index, estimate.options.units
    position, name = int(index.positions[row]), index.name(row)
    nats = estimate.local.mi[0, row]
    local = estimate.options.in_units(nats)
    return {
        "heading": f"Point {position}" + (f" · index {name}" if name != str(position) else ""),
        "values": _values(around),
        "legend": legend(around),
        "terms": terms(around),
        "value": f"{three_digits(nats)} nats"
        + f" = {three_digits(local)} bits" * (units == "bits"),
        "remarks": [*remarks(around), f"The estimate is the mean of {len(index):,} such values."],
    }


def _values(around: Neighbourhood) -> list[Value]:
    values: list[Value] = []
    for letter, strip in around.strips.items():
        variable, columns = strip.side.variable, own_columns(strip.side.variable)
        for column in columns[:MOST_VALUES]:
            text = MISSING if gaps_in(variable, column)[around.row] else _text(column, around.row)
            values.append({"letter": letter, "name": str(column.name), "text": text})
        if (more := len(columns) - MOST_VALUES) > 0:
            values.append({"letter": letter, "name": f"and {more:,} more", "text": ""})
    return values


def _text(column: Column, row: int) -> str:
    value = column.values[row]
    if column.kind == "duration":
        return column.text(round(value) if abs(value) > 60 else value).removeprefix("0 days ")
    text = column.text(value)
    if column.kind == "number":
        return (f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else text).replace("-", "−")
    return f"{text} UTC" if column.kind == "date" and ":" in text else text
