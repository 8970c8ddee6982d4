"""Confirms a failure group from its sentence alone: the rows that it names, and their losses."""

import re

import numpy as np
import pandas as pd

import critickit as ck
from tests.facts.oracle import CLOCK, DATE, DURATION, Careful, confirm_figures, in_seconds


def confirm_failures(frame):
    """Of a model that is worse in a third of one column's values: for classes, or for numbers."""
    random, rows = np.random.default_rng(0), len(frame)
    weak = frame.iloc[:, rows % frame.shape[1]].rank(pct=True, na_option="bottom") > 2 / 3
    off = (random.random(rows) < np.where(weak, 0.8, 0.05)) * 1
    if frame.shape[1] % 2:
        labels = random.integers(2, size=rows)
        predictions, loss = labels ^ off, off
    else:
        labels = random.normal(size=rows)
        predictions = labels + random.normal(3 * off, 0.3)
        loss = np.abs(predictions - labels)
    found = ck.failures(frame, labels=labels, predictions=predictions)

    table, taken = Careful(frame), np.zeros(rows, bool)
    for number, text in enumerate(found.text.values):
        title, _, account = text.rpartition(": ")
        members = found.in_group.values == number
        if not title.startswith("rows like "):
            assert np.array_equal(rows_named(table, title), members), text
        assert found.rows[number] == members.sum()
        true = [loss[members].mean(), loss.mean(), found.group_loss[number].item()]
        true.append((predictions > labels)[members].mean())
        parts = re.fullmatch(r"(.*), against (.*) \((.*) on held-out rows\)(.*)", account).groups()
        for written, value in zip(parts, true, strict=True):
            confirm_figures(written, [value])
        taken |= members
    if taken.any():
        shares = re.search(r"with (.*) of the rows and (.*) of the (?:errors|loss)", found.notes)
        confirm_figures(shares[1], [taken.mean()])
        confirm_figures(shares[2], [loss[taken].sum() / loss.sum()])
    return 4 * found.sizes["group"] + 2 * int(taken.any())


def rows_named(table, title):
    """The rows that meet all of its conditions, such as "age under 30, plan is basic or plus"."""
    names = "|".join(map(re.escape, sorted(table.frame, key=len, reverse=True)))
    _, *parts = re.split(rf"(?:^|, )({names}) (?=is |under |before |at least |from |\d)", title)
    conditions = zip(parts[::2], parts[1::2], strict=True)
    return np.all([_meets(table.frame[name], words) for name, words in conditions], axis=0)


def _meets(series, words):
    if match := re.fullmatch(r"is (not |neither )?(.*)", words):
        named = {match[2], *re.split(" n?or ", match[2])}
        if series.dtype.kind in "fi":
            rows = series.isin([_number(each) for each in named - {"missing"} if "or " not in each])
        else:
            rows = series.astype(str).isin(named)
        return (rows | (series.isna() & ("missing" in named))) != bool(match[1])
    low = re.match(r"at least (.*)|from (.*) to |(.*) or later", words)
    high = re.search(r"(?:under|before) (.*)", words)
    return series.between(
        _number(low[low.lastindex]) if low else -np.inf,
        _number(high[1]) if high else np.inf,
        "left",
    )


def _number(text):
    if clock := CLOCK.fullmatch(text):
        return in_seconds(*clock.groups())
    if DURATION.fullmatch(text):
        return pd.Timedelta(text).total_seconds()
    return pd.Timestamp(text).timestamp() if DATE.match(text) else float(text)
