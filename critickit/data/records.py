"""A schema's fields as JSON. No cell's text is written: a class goes by its first row."""

from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from critickit.arguments import flag, one_of, positive_number, whole_number
from critickit.data.classes import Booleans, Classes, Pooled, Ranks
from critickit.data.columns import Column, Content, Conversion
from critickit.data.dates import Dates, Durations, Times
from critickit.data.missing_codes import MissingCodes
from critickit.data.quantities import Numbers, Quantities
from critickit.data.scaling import RobustScale
from critickit.data.schema import Field
from critickit.data.words import TOKENISERS, Words

Record = dict[str, Any]
_NAMES: dict[type, str] = {
    Numbers: "numbers",
    Quantities: "quantities",
    Booleans: "booleans",
    Dates: "dates",
    Times: "times",
    Durations: "durations",
    Classes: "classes",
    MissingCodes: "codes",
    Ranks: "ranks",
    Pooled: "pooled",
    Words: "words",
}
_WITHOUT_SETTINGS: dict[str, Conversion] = {
    _NAMES[type(way)]: way for way in (Numbers(), Booleans(), Times(), Durations(), Ranks())
}
MOST_DIMENSIONS = 1000


def field_record(field: Field, typed: Column | None) -> Record:
    """Serialise a field. ``typed`` is the whole unconverted column, or None for an array."""
    steps = [_step_record(way, typed) for way in field.conversions]
    if field.coding:
        steps.append(_step_record(field.coding, typed and field.read(typed)))
    scaling = field.scaling and asdict(field.scaling)
    return {"content": field.content, "steps": steps, "scaling": scaling}


def restored_field(record: Record, typed: Column | None) -> Field:
    content, scaling = one_of("content", record["content"], get_args(Content)), record["scaling"]
    field = Field(content, scaling=scaling and _scaling(**scaling))
    for step in record["steps"]:
        field = field.then(_step(step, typed and field.read(typed)))
    return field


def _step_record(way: Conversion, column: Column | None) -> Record:
    settings: Record = {}
    match way:
        case Quantities() | MissingCodes():
            settings = asdict(way)
        case Dates():
            settings = {"formats": way.formats, "first_year": way.first_year}
        case Words():
            settings = {"dimensions": way.dimensions, "seed": way.seed, "tokens": way.tokens}
        case Classes():
            rows = _first_rows(column)
            spellings = [[rows[cell] for cell in cells] for cells in way.spellings]
            settings = {"spellings": spellings, "gaps": [rows[cell] for cell in way.gaps]}
        case Pooled():
            by_text = {str(cell): row for cell, row in _first_rows(column).items()}
            settings = {"classes": [by_text[text] for text in way.classes]}
    return {"as": _NAMES[type(way)], **settings}


def _step(record: Record, column: Column | None) -> Conversion:
    name = one_of("as", record["as"], _NAMES.values())
    match name:
        case "quantities":
            decimal = one_of("decimal", record["decimal"], ".,")
            any_case = flag("any_case", record["any_case"])
            converts = flag("converts", record.get("converts", False))
            return Quantities(str(record["unit"]), decimal, any_case, converts)
        case "dates":
            first_year = whole_number("first_year", record["first_year"], 1, 9999)
            return Dates(tuple(map(str, record["formats"])), first_year)
        case "codes":
            return MissingCodes(tuple(map(float, record["codes"])))
        case "classes":
            spellings = tuple(_cells(column, rows) for rows in record["spellings"])
            return Classes(spellings, _cells(column, record["gaps"]))
        case "pooled":
            return Pooled(list(map(str, _cells(column, record["classes"]))))
        case "words" if column:
            dimensions = whole_number("dimensions", record["dimensions"], 1, MOST_DIMENSIONS)
            tokens = one_of("tokens", record["tokens"], TOKENISERS)
            return Words.fit(column, whole_number("seed", record["seed"]), dimensions, tokens)
    return _WITHOUT_SETTINGS[name]


def _scaling(centre: float, spread: float, origin: float, width: float | None) -> RobustScale:
    width = None if width is None else positive_number("width", width)
    return RobustScale(float(centre), positive_number("spread", spread), float(origin), width)


def _first_rows(column: Column | None) -> dict[Any, int]:
    """The position at which each class first occurs, and under None that of the first gap."""
    assert column is not None
    codes, rows = np.unique(column.codes, return_index=True)
    return dict(zip(_of_codes(column, codes.tolist()), rows.tolist(), strict=True))


def _cells(column: Column | None, positions: list[Any]) -> tuple[Any, ...]:
    if column is None or not column.has_levels:
        return ()
    rows = [whole_number("position", each, 0, len(column.values) - 1) for each in positions]
    return _of_codes(column, column.take(np.array(rows, np.intp)).codes.tolist())


def _of_codes(column: Column, codes: list[int]) -> tuple[Any, ...]:
    return tuple(None if code < 0 else column.levels[code] for code in codes)
