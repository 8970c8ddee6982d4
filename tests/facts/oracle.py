"""Every statistic in plain pandas, and the check that a sentence quotes nothing but its facts."""

import re

import numpy as np
import pandas as pd
import pytest

from critickit.data.reading import read

NUMBER = re.compile(r"(?<![\w.])[−-]?\d[\d,]*(?<!,)(?:\.\d+)?(?:e[-+]\d+)?%?")
#: Words whose digits are no figures.
NO_FIGURE = re.compile(r"[\d.]+(?:th|st) percentile|middle 90%|under 1%|over 99%")
DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d:\d\d[-+:\dZ]*)?")
CLOCK = re.compile(r"\b(\d+):(\d\d)(?::(\d\d))?\b")
DURATION = re.compile(r"(?<![\w.])[\d.]+ (?:days?|h|min|s)\b(?: [\d.]+ (?:h|min|s)\b)*")


class Careful:
    """A table as a careful user takes it: dates and times in seconds, and texts stripped.

    Which texts are numbers, and which cells stand for a gap, is taken from the reading's notes.
    """

    def __init__(self, frame):
        self.typed = frame = frame.reset_index(drop=True)
        columns = read(frame).columns
        self.strays = frame.notna() & pd.DataFrame({each.name: each.missing for each in columns})
        self.frame = frame.mask(self.strays).apply(_parsed)
        for name in (each.name for each in columns if each.kind == "number" and each.typed.levels):
            digits = self.frame[name].astype(str).str.replace(r"[^-+.\de]", "", regex=True)
            self.frame[name] = pd.to_numeric(digits, "coerce")

    def value(self, fact):
        rows, argument = self.frame.iloc[fact.rows], fact.argument
        if fact.statistic == "share duplicated":
            return rows.duplicated(list(fact.column)).mean()
        if fact.statistic == "rank correlation":
            parts = pd.concat([_part(rows, *each) for each in argument], axis=1)
            return parts.corr("spearman").iloc[0, 1]
        whole = (self.typed if fact.aspect == "spelling" else self.frame)[fact.column]
        if fact.aspect == "length":
            whole = self.typed[fact.column].str.len()
        elif fact.aspect == "time of day":
            whole = whole % 86_400
        series = whole.iloc[fact.rows]
        match fact.statistic:
            case "mean":
                return series.astype(float).mean()
            case "quantile" if series.dtype == "category":
                return series.dropna().cat.codes.quantile(argument, "lower")
            case "quantile":
                return series.astype(float).quantile(argument)
            case "share" if pd.api.types.is_float_dtype(series):
                return np.isclose(series.to_numpy()[:, None], argument, 1e-6, 0).any(axis=1).mean()
            case "share":
                return series.isin(argument).mean()
            case "share missing":
                return series.isna().mean()
            case "share above":
                return (series > argument).mean()
            case "share at most":
                return (series <= argument).mean()
            case "share with word":
                pattern = rf"(?<![^\W\d_]){argument}(?![^\W\d_])"
                return series.str.contains(pattern, case=False, na=False).mean()
            case "share of strays":
                return self.strays[fact.column].iloc[fact.rows].mean()
            case "strays":
                return self.strays[fact.column].iloc[fact.rows].sum()
            case "present":
                return series.count()
            case "distinct":
                return series.nunique()
            case "distinct not in":
                return len(set(series.dropna()) - set(whole.iloc[argument]))
            case "outside":
                return (~series.dropna().between(*argument)).sum()
        raise NotImplementedError(fact.statistic)

    def confirm(self, facts):
        for fact in facts:
            expected = pytest.approx(self.value(fact), rel=1e-6, abs=1e-9, nan_ok=True)
            assert fact.value == expected, (fact.statistic, fact.column, fact.value, expected)

    def confirm_statement(self, said, rows, reference):
        """Its facts are true, they are of the rows that it names, and it quotes nothing else."""
        self.confirm(said.facts)
        for facts, named in ((said.own, rows), (said.reference, reference)):
            if said.apart_from is not None:
                left_out = np.setdiff1d(named, facts[0].rows)
                assert self.frame[said.feature].iloc[left_out].nunique(dropna=False) <= 1
                named = np.setdiff1d(named, left_out)
            assert all(np.array_equal(fact.rows, named) for fact in facts), said.text
        for text in (said.text, said.brief, said.predicate()):
            confirm_figures(text, *figures_of([said]))


def _parsed(series):
    if series.dtype.kind != "O" or series.dtype == "category":
        return series
    series = series.map(lambda each: each.strip() if isinstance(each, str) else each)
    texts = series.dropna().astype(str)
    if texts.str.fullmatch(DATE).all() or texts.str.match(r"\d\d?/\d\d?/\d\d").all():
        day_first = bool(texts.str.match(r"(?:1[3-9]|[23]\d)/").any())
        moments = pd.to_datetime(series, format="mixed", dayfirst=day_first, utc=True)
        if texts.str.fullmatch(r"\d\d?/\d\d?/\d\d").all():  # pandas takes 64 for 2064
            moments = moments.mask(moments.dt.year > 2050, moments - pd.DateOffset(years=100))
        return (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    if texts.str.fullmatch(CLOCK).all():
        return series.map(lambda text: in_seconds(*CLOCK.match(text).groups()), na_action="ignore")
    return series


def in_seconds(hours, minutes, seconds):
    return 3600.0 * int(hours) + 60 * int(minutes) + int(seconds or 0)


def _part(rows, name, of, level):
    series = rows[name]
    return {"values": series, "gaps": series.isna(), "class": series == level}[of].astype(float)


def figures_of(statements):
    """The numbers that these may quote, and the texts in which a digit is no figure."""
    facts = [fact for said in statements for fact in said.facts]
    values = [each for fact in facts for each in (fact.value, fact.argument)]
    names = [each for said in statements for each in (*said.about, said.apart_from) if each]
    ordered = (said.column for said in statements if said.column.kind == "ordinal")
    return values, names + [level for column in ordered for level in column.levels]


def confirm_figures(text, values, names=()):
    """Each number in the text, outside these names, is one of these values, correctly rounded."""
    for name in sorted(map(str, names), key=len, reverse=True):
        text = re.sub(rf"(?<![\w.:−-]){re.escape(name)}(?![\w%]|[.,:-]\d)", "", text)
    values = np.array([each for each in values if isinstance(each, float | int | np.number)], float)
    for written in DATE.findall(text):
        lag = values - pd.Timestamp(written).timestamp()
        assert ((lag > -1) & (lag < (1 if " " in written else 86_400))).any(), (written, text)
    for written in DURATION.findall(text):
        assert (np.abs(values - pd.Timedelta(written).total_seconds()) <= 0.5).any(), text
    text = DURATION.sub("", DATE.sub("", text))
    for written in CLOCK.findall(text):
        assert (np.abs(values - in_seconds(*written)) <= 0.5).any(), (written, text)
    for written in NUMBER.findall(NO_FIGURE.sub("", CLOCK.sub("", text))):
        digits, _, power = written.replace("−", "-").replace(",", "").strip("%").partition("e")
        scale = 10.0 ** int(power or 0) / (100 if written.endswith("%") else 1)
        slack = 0.5 * 10.0 ** -len(digits.partition(".")[2]) * scale
        assert (np.abs(values - float(digits) * scale) <= slack * (1 + 1e-9)).any(), (written, text)
