"""A time that is spread over several columns, such as year, month and day."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from critickit.core.arrays import Floats
from critickit.data.columns import Column
from critickit.data.tables import Table

_NAME = re.compile(r"(.*?)(year|yr|quarter|qtr|month|mon|week|day|hour|hr|minute)", re.IGNORECASE)
_SHORT = {"yr": "year", "qtr": "quarter", "mon": "month", "hr": "hour"}
#: The least and the greatest value of each part.
_RANGES = {
    "year": (0, 9999),
    "quarter": (1, 4),
    "month": (1, 12),
    "week": (1, 53),
    "day": (1, 31),
    "hour": (0, 24),
    "minute": (0, 59),
}
_MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
_WORDS = {
    word: n for words in (_MONTHS, ("q1", "q2", "q3", "q4")) for n, word in enumerate(words, 1)
}
#: The parts that make a time, the finest first.
_FORMS = (
    ("year", "month", "day", "hour", "minute"),
    ("year", "month", "day", "hour"),
    ("year", "month", "day"),
    ("year", "week"),
    ("year", "month"),
    ("year", "quarter"),
    ("month", "day", "hour"),
    ("month", "day"),
)


class Parts(tuple[Hashable, ...]):
    """The name of a time that was put together: the names of its columns."""


def source_names(time: Column) -> tuple[Hashable, ...]:
    """The columns that a time comes from."""
    return tuple(time.name) if isinstance(time.name, Parts) else (time.name,)


def assembled_time(table: Table, names: Sequence[Hashable]) -> Column | None:
    """Assemble a time from columns named like date parts that share a prefix, or return None."""
    by_prefix: dict[str, dict[str, Hashable]] = defaultdict(dict)
    for name in names:
        if isinstance(name, str) and (match := _NAME.fullmatch(name)):
            part = match[2].lower()
            by_prefix[match[1]][_SHORT.get(part, part)] = name
    for named in (each for each in by_prefix.values() if len(each) > 1):
        numbers = {part: _numbers(table.column(name), part) for part, name in named.items()}
        valid = {part: each for part, each in numbers.items() if each is not None}
        if form := next((form for form in _FORMS if valid.keys() >= set(form)), None):
            seconds = _seconds({part: valid[part] for part in form})
            return Column(Parts(named[part] for part in form), "date", seconds)
    return None


def _numbers(column: Column, part: str) -> Floats | None:
    """A part's whole numbers, from numbers or from words such as "March". None if any is amiss."""
    if column.levels:
        words = (str(level).strip().lower() for level in column.levels)
        numbers = [int(w) if w.isdecimal() else _WORDS.get(w[:3], np.nan) for w in words]
        values = column.mapped(np.array(numbers, float))
    elif column.kind == "number":
        values = column.values
    else:
        return None
    least, greatest = _RANGES[part]
    return values if ((values >= least) & (values <= greatest) & (values % 1 == 0)).all() else None


def _seconds(parts: Mapping[str, Floats]) -> Floats:
    """Convert date parts to seconds since 1970. The default year is 2000, which has 29 February."""
    month = parts.get("month", 3 * parts.get("quarter", 1) - 2)
    months = np.asarray(12 * (parts.get("year", 2000) - 1970) + month - 1, np.int64)
    days = months.astype("datetime64[M]").astype("datetime64[D]").astype(np.float64)
    if "week" in parts:  # ISO 8601's first week holds 4 January, and day 0 was a Thursday
        days += 3 - (days + 6) % 7 + 7 * (parts["week"] - 1)
    days += parts.get("day", 1) - 1
    return np.asarray(86_400 * days + 3600 * parts.get("hour", 0) + 60 * parts.get("minute", 0))
