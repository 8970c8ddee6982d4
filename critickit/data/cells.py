"""One cell as a plain Python value: fitted to its column's type, as text, and as code."""

import datetime as dt
import math
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

#: What a column holds, in words. A subclass comes before its base class.
HOLDS: dict[type, str] = {
    bool: "True and False",
    int: "whole numbers",
    float: "numbers",
    Decimal: "decimal numbers",
    str: "text",
    dt.datetime: "dates and times, written as 2024-12-31 or 2024-12-31 23:59",
    dt.date: "dates, written as 2024-12-31",
    dt.time: "times of day, written as 23:59",
    dt.timedelta: "durations, written as 2 days 03:00:00",
}


def plain(value: Any) -> Any:
    """Python's own type in place of numpy's, and None for every kind of gap."""
    if type(value) in (str, int):  # nearly all cells, and much the quickest test
        return value
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    elif isinstance(value, np.timedelta64):
        value = pd.Timedelta(value)
    elif isinstance(value, np.floating):
        value = float(str(value))  # as text, a float32 keeps its few digits
    elif isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    return None if pd.isna(value) is True else value


def typical(cells: Iterable[Any]) -> Any:
    """A cell of the column's commonest type, or None if all are gaps."""
    present = [cell for cell in cells if cell is not None]
    types = Counter(map(type, present))
    if float in types:
        types[float] += types.pop(int, 0)
    commonest = max(types, key=types.__getitem__, default=None)
    return next((cell for cell in present if type(cell) is commonest), None)


def holds(like: Any) -> str:
    """What a column of such cells holds, in words."""
    known = (words for kind, words in HOLDS.items() if isinstance(like, kind))
    return next(known, f"values of the type {type(like).__name__}")


def fitted(value: Any, like: Any) -> Any:
    """The value in the type of the cell ``like``. Text is parsed, and nothing is rounded.

    Raises ValueError, TypeError or ArithmeticError where that cannot be done.

    >>> fitted("41", like=7), fitted(41, like=0.5), fitted(35233, like="02134")
    (41, 41.0, '35233')
    """
    if value is None or like is None:
        return value
    if isinstance(like, str):
        numerals = _is_number(value) and any(map(str.isdigit, like))
        return cell_text(value) if numerals else _only(str, value)
    if isinstance(like, bool):
        return bool(["false", "true", "0", "1"].index(cell_text(value).strip().lower()) % 2)
    if _is_number(like):
        return _number(value, like)
    if isinstance(like, dt.date):
        return _date(value, like)
    if isinstance(like, dt.time):
        return dt.time.fromisoformat(str(value).strip())
    if isinstance(like, dt.timedelta):
        duration = pd.Timedelta(_only(str | dt.timedelta, value))
        return duration if isinstance(like, pd.Timedelta) else duration.to_pytimedelta()
    if isinstance(like, pd.Period):
        return pd.Period(_only(str | dt.date | pd.Period, value), freq=like.freqstr)
    return _only(type(like), value)


def cell_text(value: Any) -> str:
    """A cell with all its digits, as it could be typed again. A gap is "".

    >>> cell_text(620.0), cell_text(0.1 + 0.2), cell_text(pd.Timestamp("2024-12-31"))
    ('620', '0.30000000000000004', '2024-12-31')
    """
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, dt.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def cell_code(value: Any, imports: set[str]) -> str:
    """An expression for the value. What it needs is added to ``imports``."""
    if isinstance(value, float) and not math.isfinite(value):
        return f"float({str(value)!r})"
    if value is None or type(value) in (str, int, float, bool, bytes):
        return repr(value)
    if isinstance(value, tuple | list):
        parts = "".join(f"{cell_code(plain(each), imports)}, " for each in value).rstrip()
        return f"({parts})" if isinstance(value, tuple) else f"[{parts}]"
    if isinstance(value, Decimal):
        imports.add("from decimal import Decimal")
        return repr(value)
    if isinstance(value, dt.timedelta | pd.Timestamp | pd.Period | pd.Interval):
        return _time_code(value, imports)
    if isinstance(value, dt.date | dt.time):
        imports.add("import datetime")
        return f"datetime.{type(value).__name__}.fromisoformat({value.isoformat()!r})"
    raise ValueError(f"{value!r} is a {type(value).__name__}, which cannot be written as code.")


def _time_code(value: Any, imports: set[str]) -> str:
    if type(value) is dt.timedelta:
        imports.add("import datetime")
        return repr(value)
    imports.add("import pandas as pd")
    if isinstance(value, pd.Interval):
        ends = ", ".join(cell_code(plain(end), imports) for end in (value.left, value.right))
        return f"pd.Interval({ends}, {value.closed!r})"
    return f"pd.Timestamp({str(value)!r})" if isinstance(value, pd.Timestamp) else f"pd.{value!r}"


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _only(kind: Any, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def _number(value: Any, like: Any) -> Any:
    exact = Decimal(str(value))
    if not math.isfinite(exact) or (isinstance(like, int) and exact != exact.to_integral_value()):
        raise ValueError(value)
    return type(like)(exact)


def _date(value: Any, like: dt.date) -> Any:
    """Only ISO dates are parsed, since 01/02 could be either day."""
    given = dt.datetime.fromisoformat(value.strip()) if isinstance(value, str) else value
    moment, zone = pd.Timestamp(_only(dt.date, given)), getattr(like, "tzinfo", None)
    if moment.tz and not zone:
        raise ValueError(value)
    moment = moment.tz_convert(zone) if moment.tz else moment.tz_localize(zone)
    if isinstance(like, dt.datetime):
        return moment if isinstance(like, pd.Timestamp) else moment.to_pydatetime()
    if moment != moment.normalize():
        raise ValueError(value)
    return moment.date()
