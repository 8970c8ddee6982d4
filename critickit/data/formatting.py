"""The one formatter: values as people read them, with enough digits to tell them apart."""

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

DAY = 86_400
MOST_DIGITS = 15
#: A number of at most so many digits, such as a sum of money, was typed and not computed.
TYPED_DIGITS = 12
#: Unicode's bidirectional controls. One left open reverses the rest of its paragraph.
_BIDI_CONTROL = re.compile("[\u202a-\u202e\u2066-\u2069]")


def column_title(name: Hashable) -> str:
    """A column's name as a heading. An array's numbered column becomes "column 3"."""
    return f"column {name}" if isinstance(name, int) else visible(name)


def column_name(name: Hashable) -> str:
    """A column's name for use in a sentence: quoted, or "column 3" for an array's."""
    return f"column {name}" if isinstance(name, int | np.integer) else isolated(repr(name))


def visible(text: object) -> str:
    """A user's text, with each control of the direction of writing spelt out, as `repr` does."""
    return _BIDI_CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def shortened(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[:letters]}…"


def isolated(text: str) -> str:
    """Isolate right-to-left text, which would otherwise reorder the figures that follow it."""
    leftward = not text.isascii() and {"R", "AL"} & set(map(unicodedata.bidirectional, text))
    return f"\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}" if leftward else text


def figure(value: float, digits: int = 3, *, signed: bool = False) -> str:
    """Format a computed number, such as a gain or a p-value.

    >>> figure(-0.012345), figure(12345.6), figure(2, signed=True)
    ('−0.0123', '12,346', '+2')
    """
    size = _rounded(abs(value), digits, ",")
    return ("−" if value < 0 else "+" if signed and value > 0 else "") + size


def number_text(value: float, digits: int = 4) -> str:
    """One of the user's numbers, as they could type it. Whole ones, such as years, stay whole."""
    return _rounded(value, MOST_DIGITS if float(value).is_integer() else digits)


def as_typed(value: float) -> str | None:
    """All of a number's digits, unless they are so many that it must have been computed.

    >>> as_typed(1332700.21), as_typed(float(np.float32(0.1))), as_typed(1 / 3)
    ('1332700.21', '0.1', None)
    """
    if math.isnan(value):
        return None
    text = number_text(value, TYPED_DIGITS)
    if math.isinf(value) or float(text) == value:
        return text
    text = number_text(value, np.finfo(np.float32).precision)
    return text if abs(value) < 1e38 and float(np.float32(text)) == value else None


def texts_apart(values: Sequence[float], fewest_digits: int = 3) -> list[str]:
    """Numbers, with as many digits as it takes to tell the different ones apart.

    >>> texts_apart([51.50012, 51.50034])
    ['51.5001', '51.5003']
    """
    for digits in range(fewest_digits, MOST_DIGITS + 1):
        texts = [_rounded(value, digits) for value in values]
        if len(set(texts)) >= len(set(values)):
            break
    return texts


def percent(share: float) -> str:
    """Format a share as a percentage, with 0% and 100% only where that is exact."""
    if 1e-12 < share < 0.005:
        return "under 1%"
    return "over 99%" if 1e-12 < 1 - share < 0.005 else f"{share:.0%}"


def percents_apart(shares: Sequence[float]) -> list[str]:
    """Shares, with decimals where whole per cents would not tell them apart."""
    texts = list(map(percent, shares))
    for decimals in (1, 2, 3):
        if len(set(texts)) < len(set(shares)):
            texts = [f"{share:.{decimals}%}" for share in shares]
    return texts


def date_text(seconds: float, zone: dt.tzinfo | None = None, decimals: int = 0) -> str:
    """An instant, given in seconds since 1970. Midnight is written as its day."""
    whole, fraction = _split(seconds, decimals)
    moment = pd.Timestamp(np.datetime64(whole, "s"))
    if zone is not None:
        moment = moment.tz_localize("UTC").tz_convert(zone)
    day, _, time = str(moment).partition(" ")
    clock, offset = time[:8] + fraction, time[8:]
    return day if clock == "00:00:00" else f"{day} {clock}{offset}"


def time_text(seconds: float, decimals: int = 0) -> str:
    """A time of day, given in seconds since midnight."""
    whole, fraction = _split(seconds, decimals)
    clock = f"{whole // 3600:02}:{whole // 60 % 60:02}"
    return f"{clock}:{whole % 60:02}{fraction}" if whole % 60 or fraction else clock


def duration_text(seconds: float, decimals: int = 0) -> str:
    """A length of time.

    >>> duration_text(-90), duration_text(2 * DAY + 3600), duration_text(0.00025)
    ('-1 min 30 s', '2 days 1 h', '0.00025 s')
    """
    if abs(seconds) < 60:
        return f"{number_text(seconds, decimals + 2 if decimals else 3)} s"
    whole, fraction = _split(abs(seconds), decimals)
    days = whole // DAY
    parts = {
        "day" if days == 1 else "days": str(days),
        "h": str(whole // 3600 % 24),
        "min": str(whole // 60 % 60),
        "s": f"{whole % 60}{fraction}",
    }
    size = " ".join(f"{count} {unit}" for unit, count in parts.items() if count != "0")
    return f"-{size}" if seconds < 0 else size


def value_text(value: Any) -> str:
    """A value of any type that stands alone, such as a class or an entry of an index."""
    if isinstance(value, float | np.floating):
        return number_text(float(str(value)), 10)  # as text, a float32 keeps its few digits
    if isinstance(value, dt.datetime) and value is not pd.NaT:
        return date_text(pd.Timestamp(value).timestamp(), value.tzinfo, 6)
    if isinstance(value, dt.timedelta):
        return duration_text(value.total_seconds(), 6)
    if isinstance(value, list | np.ndarray):
        return f"{len(value):,} values"
    return visible(value)


def _rounded(value: float, digits: int, thousands: str = "") -> str:
    """Format to ``digits`` significant digits, keeping the whole integer part below 1e15."""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 10**digits <= abs(value) + 0.5 < 1e15:
        return f"{value:{thousands}.0f}"
    return f"{value + 0.0:.{min(digits, 4) if abs(value) >= 1e15 else digits}g}"


def _split(seconds: float, decimals: int) -> tuple[int, str]:
    """The whole seconds, and the rest as it is written after them: ".25", or nothing."""
    whole = math.floor(seconds)
    carry, rest = divmod(round((seconds - whole) * 10**decimals), 10**decimals)
    return whole + carry, f".{rest:0{decimals}}".rstrip("0") if rest else ""
