"""Dates, times of day and durations in text. Each becomes a number of seconds."""

import datetime as dt
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from critickit.core.arrays import Floats, Ints
from critickit.data import texts
from critickit.data.columns import Column
from critickit.data.series import seconds_of

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}年\d\d?月\d\d?日",
    r"\d\d?(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d",
    rf"{_DAY}(?:[-/ ]{_MONTH}(?:[-/]|,? )\d\d(?:\d\d)?|{_MONTH}\d{{4}})",
    rf"{_MONTH}[- ]{_DAY}(?:-|,? )\d{{4}}|\d{{4}}[- ]{_MONTH}[- ]\d\d?",
)
#: Hours ahead of UTC. Of the names that several zones have, CST is America's and IST India's.
_OFFSETS = {
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "IST": 5.5, "JST": 9},
    **{"AEST": 10, "AEDT": 11},
}
_ZONE = "|".join(_OFFSETS)
_WEEKDAY = r"(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
DATE = re.compile(rf"(?P<day>(?:{_WEEKDAY})?(?:{'|'.join(_DAYS)}))(?P<time>(?:,? |T|:).*)?")
#: A date as C's ctime writes it, with the year after the time.
_LOG_DATE = re.compile(
    rf"{_WEEKDAY}{_MONTH} +\d\d? \d\d:\d\d:\d\d"
    rf"(?:(?P<offset> [-+]\d{{4}})|(?P<zone> (?:UTC|GMT|{_ZONE})))? \d{{4}}"
)
_MONTH_OF_YEAR = re.compile(
    rf"\d{{4}}-(?:0[1-9]|1[0-2])|[12]\d{{3}}[/M](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])[-/][12]\d{{3}}"
    rf"|{_MONTH}(?:-|,? )\d{{4}}|[12]\d{{3}} {_MONTH}"
)
#: A month and its year as a spreadsheet writes them. It could also be a month and a day.
_SHORT_MONTH = re.compile(rf"{_MONTH}-\d\d")
_QUARTER = re.compile(r"[12]\d{3}[- ]?Q[1-4]|Q[1-4][- ][12]\d{3}")
CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?i:([ap])\.?m\.?)?")
#: A duration as pandas writes it, or in hours, minutes and seconds.
_DURATION = re.compile(r"(?:-?\d+ days?,? \+?)?\d+:[0-5]\d:[0-5]\d(?:\.\d+)?")

Formats = tuple[str, ...]
ISO, QUARTERS = "ISO8601", "quarters"
#: These can be read in only one way, as can any date that names its month.
_PLAIN_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%d.%m.%Y", "%d.%m.%y", "%d. %m. %Y"),
    *("%m/%Y", "%m-%Y", "%Y/%m", "%YM%m"),
)
#: The others have slashes or hyphens, and their parts in one of these orders.
_ORDERS = (("%m/%d/%Y", "%m/%d/%y"), ("%d/%m/%Y", "%d/%m/%y"), ("%y/%m/%d",))
#: Dates with points are day first, unless they cannot be.
_POINTS_MONTH_FIRST = (("%m.%d.%Y", "%m.%d.%y"),)
_TIME = re.compile(
    r"(,? (?:at )?|T|:)\d\d?:\d\d(:\d\d)?(\.\d+)?( ?[AaPp][Mm])?"
    rf"(?:( ?)(?:(Z|[-+]\d\d:?\d\d)|(UTC|GMT|{_ZONE})))?"
)
_LEADING_WEEKDAY = re.compile(r"(?i:mon|tue|wed|thu|fri|sat|sun)([a-z]*)(,? )")
_WORD = re.compile(r"[A-Za-z]{3}([A-Za-z]*)")
#: A column's dates may be in up to so many formats.
MOST_FORMATS = 24
#: A two-digit year is placed less than this many years in the future.
YEARS_AHEAD = 20
#: Years that lie further apart than this are not in one run.
LONGEST_STEP = 3
SHORTEST_MONTH = 28


@dataclass(frozen=True)
class Dates:
    """Dates in one or several ``strptime`` formats, as seconds since 1970."""

    #: Each text is read by the first that fits it.
    formats: Formats
    #: The start of the 100-year window in which two-digit years fall.
    first_year: int = 1969
    #: Another reading, with the parts in another order, that fits just as well.
    rival: "Dates | None" = field(default=None, compare=False)

    @classmethod
    def fit(cls, column: Column) -> "Dates | None":
        examples = texts.examples_of(column.levels)
        dates = [*filter(_is_date, examples), *_months_of_years(examples)]
        if len(dates) < max(texts.NEARLY_ALL * len(examples), min(len(column.levels), 2), 1):
            return None
        if not (orders := _readings(dates, _ORDERS) or _readings(dates, _POINTS_MONTH_FIRST)):
            return None
        # All the texts are read, since one 13th of a month settles the order.
        levels = column.level_texts
        ways = _best(dict(way._with_rare_formats(levels, order) for way, order in orders.items()))
        best, *rivals = (way._with_century(levels) for way in ways)
        return replace(best, rival=next(iter(rivals), None))

    @property
    def meaning(self) -> str:
        return "dates" if self.formats == (ISO,) else f"dates ({', '.join(self.formats)})"

    def apply(self, column: Column) -> Column:
        if column.kind == "number":
            column = _as_digits(column)
        dates = column.parsed(self, "date", self._seconds(column.level_texts))
        # One offset throughout is the column's zone. Several are shown in UTC.
        zones = {
            pd.to_datetime([text], format=form, errors="coerce").tz
            for form in self.formats
            if form == ISO or "%z" in form
            for text in texts.examples_of(column.levels)[::10]
            if ":" in text
        } | set(map(_named_zone, self.formats))
        zones.discard(None)
        return replace(dates, zone=dt.UTC if len(zones) > 1 else next(iter(zones), None))

    def _seconds(self, cells: list[str]) -> Floats:
        seconds, every = np.full(len(cells), np.nan), np.array(cells, object)
        for form in self.formats:
            unread = np.flatnonzero(np.isnan(seconds))
            if form == QUARTERS:
                seconds[unread] = list(map(_start_of_quarter, every[unread]))
                continue
            dates = pd.to_datetime(every[unread], format=form, errors="coerce", utc=True)
            if zone := _named_zone(form):
                dates -= zone.utcoffset(None)
            seconds[unread] = seconds_of(dates)
            if "%y" in form:
                years = dates.year.to_numpy(np.float64)
                for shift in (-100, 100):
                    moved = (years + shift - self.first_year) // 100 == 0
                    seconds[unread[moved]] = seconds_of(dates[moved] + pd.DateOffset(years=shift))
            elif dates.unit == "ns":
                unread = unread[dates.isna()]
                seconds[unread] = [_beyond_nanoseconds(text, form) for text in every[unread]]
        return seconds

    def _with_rare_formats(self, cells: list[str], order: Formats) -> tuple["Dates", Floats]:
        """Add the formats that the examples missed, and read the texts by them all."""
        seconds = self._seconds(cells)
        unread = [cells[place] for place in np.flatnonzero(np.isnan(seconds))]
        rare = _formats(list(filter(_is_date, texts.examples_of(unread))), order)
        way = Dates(tuple(dict.fromkeys(self.formats + rare)))
        return way, seconds if way == self else way._seconds(cells)

    def _with_century(self, cells: list[str]) -> Self:
        """Choose the window of a hundred years that a year of two digits falls in."""
        if not (short := tuple(form for form in self.formats if "%y" in form)):
            return self
        years = _as_days(Dates(short)._seconds(cells)).astype("datetime64[Y]").astype(int) + 1970
        return replace(self, first_year=_last_year(np.unique(years % 100)) - 99)


#: Numbers such as 20200604.
COMPACT_DATES = Dates(("%Y%m%d",))


def holds_compact_dates(column: Column) -> bool:
    """Whether all its numbers are YYYYMMDD dates in 1800–2199. Two or fewer could be chance."""
    first, last = 1800_01_01, 2199_12_31
    if column.kind != "number" or not first <= np.fmax.reduce(column.examples) <= last:
        return False
    days = np.unique(column.values[~column.missing])
    in_range = len(days) > 2 and first <= days[0] and days[-1] <= last
    return bool(in_range and not COMPACT_DATES.apply(Column("", "number", days)).strays)


def _as_digits(column: Column) -> Column:
    codes, numbers = pd.factorize(column.values)
    digits = tuple(f"{number:.15g}" for number in numbers)
    values = np.where(codes < 0, np.nan, codes)
    return replace(column, kind="text", values=values, levels=digits, original=column.typed)


def _readings(dates: list[str], orders: tuple[Formats, ...]) -> dict[Dates, Formats]:
    """Each reading that parses nearly all of these texts, with its order of day, month and year."""
    readings = {Dates(_formats(dates, order)): order for order in orders}
    return {
        way: order
        for way, order in readings.items()
        if np.isfinite(way._seconds(dates)).mean() >= texts.NEARLY_ALL
    }


def _is_date(text: str) -> bool:
    patterns = DATE, _MONTH_OF_YEAR, _QUARTER, _LOG_DATE
    return any(each.fullmatch(text) for each in patterns)


def _months_of_years(examples: list[str]) -> list[str]:
    """The texts like "Jun-20", if they span less time as month and year than as month and day."""
    cells = list(filter(_SHORT_MONTH.fullmatch, examples))
    numbers = [int(cell[-2:]) for cell in cells]
    if not cells or not 1 <= min(numbers) <= max(numbers) <= 31:
        return cells
    months = pd.to_datetime([cell[:3] for cell in cells], format="%b").month
    return cells if 12 * np.ptp(numbers) < SHORTEST_MONTH * np.ptp(months) else []


def _named_zone(form: str) -> dt.timezone | None:
    """The zone that a format spells out, such as EST."""
    name = re.search(_ZONE, form)
    return name and dt.timezone(dt.timedelta(hours=_OFFSETS[name[0]]))


def _formats(dates: list[str], order: Formats) -> Formats:
    """The formats that these texts need, if their days, months and years are in this order."""
    days = (*order, *(form.replace("/", "-") for form in order), *_PLAIN_DAYS)
    shapes = list(map(_format_key, dates))
    formats: dict[str | None, None] = {}
    for shape, _ in Counter(shapes).most_common(MOST_FORMATS):
        alike = [text for text, own in zip(dates, shapes, strict=True) if own == shape]
        formats[next(filter(None, (_format(text, days) for text in alike[:3])), None)] = None
    return tuple(filter(None, formats))


def _format_key(text: str) -> str:
    """A key that texts of one format share. It tells short names from long, and keeps the zone."""
    names = _WORD.sub(lambda word: "…" if word[1] else "a", text)
    return re.sub(r"\d+", "9", re.sub(r"\d{4}", "Y", names)) + "".join(re.findall(_ZONE, text))


def _format(text: str, days: Formats) -> str | None:
    """The format of one text. A date in digits takes the first of ``days`` that fits."""
    if _QUARTER.fullmatch(text):
        return QUARTERS
    if _SHORT_MONTH.fullmatch(text):
        return _with_named_month(text).replace("%d", "%y")
    if logged := _LOG_DATE.fullmatch(text):
        return f"%a %b %d %H:%M:%S{' %z' if logged['offset'] else logged['zone'] or ''} %Y"
    if text[:4].isdigit() and pd.to_datetime([text], format=ISO, errors="coerce").notna().all():
        return ISO
    day, time = match.group("day", "time") if (match := DATE.fullmatch(text)) else (text, "")
    if not (clock := _TIME.fullmatch(time or "")) and time:
        return None
    before = ""
    if weekday := _LEADING_WEEKDAY.match(day):
        before, day = ("%A" if weekday[1] else "%a") + weekday[2], day[weekday.end() :]
    for form in [_with_named_month(day)] if _WORD.search(day) else days:
        with suppress(ValueError):
            dt.datetime.strptime(day, form)
            return before + form + (_time_format(clock) if clock else "")
    return None


def _with_named_month(day: str) -> str:
    """The format of a date that names its month, in which the day is the first short number.

    >>> _with_named_month("June 4th, 2020"), _with_named_month("04-Jun-20")
    ('%B %dth, %Y', '%d-%b-%y')
    """
    form = _WORD.sub(lambda month: "%B" if month[1] else "%b", day)
    return re.sub(r"\d+", "%y", re.sub(r"\d+", "%d", re.sub(r"\d{4}", "%Y", form), count=1))


def _time_format(clock: re.Match[str]) -> str:
    before, seconds, fraction, half, space, offset, zone = clock.groups()
    time = f"{before}{'%I' if half else '%H'}:%M{':%S' * bool(seconds)}{'.%f' * bool(fraction)}"
    half = f"{half[:-2]}%p" if half else ""
    return f"{time}{half}{space or ''}{'%z' if offset else zone or ''}"


def _best(readings: dict[Dates, Floats]) -> list[Dates]:
    """The different readings that leave the fewest texts unread, and that nothing rules out."""
    fewest = min(np.isnan(seconds).sum() for seconds in readings.values())
    different: dict[bytes, Dates] = {}
    for way, seconds in readings.items():
        if np.isnan(seconds).sum() == fewest:
            different.setdefault(seconds.tobytes(), way)
    days = {way: _days_of_month(readings[way]) for way in different.values()}
    # Prefer a reading as over 12 monthly dates: the other order puts them in one month a year.
    if monthly := [w for w in days if days[w] == 1 and len(np.unique(_as_days(readings[w]))) > 12]:
        return monthly
    # If one reading has nearly every day of the month, one with few has mistaken years for days.
    whole_month = max(days.values()) >= SHORTEST_MONTH
    return [way for way, count in days.items() if not whole_month or 2 * count > SHORTEST_MONTH]


def _as_days(seconds: Floats) -> NDArray[np.datetime64]:
    return (seconds[~np.isnan(seconds)] // 86_400).astype(np.int64).astype("datetime64[D]")


def _days_of_month(seconds: Floats) -> int:
    """How many of the days 1 to 31 occur."""
    days = _as_days(seconds)
    return len(np.unique(days - days.astype("datetime64[M]")))


def _last_year(years: Ints) -> int:
    """The pivot for two-digit years: the end of the latest century that splits no run of them."""
    today = dt.date.today().year
    steps = np.diff(years, append=years[:1] + 100)
    if not len(years) or steps.max() <= LONGEST_STEP:
        return today
    breaks = steps >= max(steps.max() / 2, LONGEST_STEP + 1)
    latest = today + YEARS_AHEAD - 1
    ends = latest - (latest - years[breaks]) % 100
    # Half of the break is left to later dates, which new rows may have.
    return min(int(ends.max() + steps[breaks][ends.argmax()] // 2), latest)


def _start_of_quarter(text: str) -> float:
    if not _QUARTER.fullmatch(text):
        return np.nan
    quarter, year = sorted(map(int, re.findall(r"\d+", text)))
    return dt.datetime(year, 3 * quarter - 2, 1, tzinfo=dt.UTC).timestamp()


def _beyond_nanoseconds(text: str, form: str) -> float:
    """Parse a date outside the years 1677 to 2262, which pandas 3 can do and pandas 2 cannot."""
    with suppress(ValueError):
        date = dt.datetime.fromisoformat(text) if form == ISO else dt.datetime.strptime(text, form)
        if not pd.Timestamp.min.year < date.year < pd.Timestamp.max.year:
            return date.replace(tzinfo=date.tzinfo or dt.UTC).timestamp()
    return np.nan


@dataclass(frozen=True)
class Times:
    """Times of day, in seconds since midnight."""

    meaning = "times of day"

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        examples = texts.examples_of(column.levels)
        clocks = texts.is_nearly_all(sum(map(bool, map(CLOCK.fullmatch, examples))), examples)
        return cls() if clocks or all(isinstance(each, dt.time) for each in column.levels) else None

    def apply(self, column: Column) -> Column:
        return column.parsed(self, "time", list(map(_since_midnight, column.level_texts)))


def _since_midnight(text: str) -> float:
    if not (match := CLOCK.match(text)):
        return np.nan
    hours, minutes, seconds = (float(part or 0) for part in match.groups()[:3])
    if half := match[4]:
        hours = hours % 12 + 12 * (half in "pP")
    return hours * 3600 + minutes * 60 + seconds


@dataclass(frozen=True)
class Durations:
    """Lengths of time, in seconds. If all are under a day, they are read as times of day."""

    meaning = "durations"

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        examples = texts.examples_of(column.levels)
        spans = list(filter(_DURATION.fullmatch, examples))
        found = texts.is_nearly_all(len(spans), examples) and not all(map(CLOCK.fullmatch, spans))
        return cls() if found else None

    def apply(self, column: Column) -> Column:
        cells = [each if _DURATION.fullmatch(each) else "" for each in column.level_texts]
        return column.parsed(self, "duration", seconds_of(pd.to_timedelta(cells, errors="coerce")))
