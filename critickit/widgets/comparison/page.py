"""What a saved comparison says in words, and its account of the data in the file."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from critickit.arguments import counted
from critickit.comparison import verdict as words
from critickit.comparison.comparison import STANDS_OUT, Comparison
from critickit.data.features import Features
from critickit.data.formatting import column_title, percent
from critickit.prose import Section
from critickit.widgets.packets import Screen
from critickit.widgets.page import Page
from critickit.widgets.parts.cards import map_contents

MOST_LISTED = 12
TERMS = {
    "p-value": (
        "The p-value is the share of random splits of these rows that look at least as different "
        "as the two sets do. At 0.05 or less, the difference is unlikely to be chance."
    ),
    "effect": (
        "A column's effect is the least share of rows whose value would have to be replaced for "
        "the two sets to match in that column, beyond what chance gives."
    ),
    "witness": (
        "The witness says how much more common the rows that resemble a given row are now than "
        "they were before."
    ),
    "standard error": (
        "The map gives each row's change: its witness in standard errors, the unit of what chance "
        f"alone would do. A change beyond ±{STANDS_OUT} stands out."
    ),
}


def page(found: Comparison) -> Page:
    n, m = np.bincount(found.after).tolist()
    opening = [
        f"This page compares two sets of rows: {n:,} from before, and {m:,} from after (now).",
        words.verdict(found),
        words.link_text(found) or "",
        f"The p-value is {words.p_text(found)}.",
    ]
    sections = [_columns(found)] if found.changed and words.columns_speak(found) else []
    contains = partial(_contents, found.features)
    return Page("What changed?", list(filter(None, opening)), sections, TERMS, contains)


def _columns(found: Comparison) -> Section:
    listed = found.changed[:MOST_LISTED]
    some = f"The {len(listed)} largest of {len(found.changed):,}" * (listed != found.changed)
    items = [f"{column_title(c.name)} (effect {percent(c.effect)}): {c.text}." for c in listed]
    return Section(
        "The columns that changed", f"{some or 'All'}, in order of effect.", tuple(items)
    )


def _contents(features: Features, screens: Sequence[Screen]) -> list[str]:
    drawn: Any = screens[0].packets
    columns = drawn["_changes"]["rows"]
    with_bars = counted(sum(bool(each["spread"]["own"]) for each in columns), "column")
    contents = map_contents(features, screens)
    if drawn["_more"] or drawn["_less"] or drawn["_sample"]:
        contents.append(
            "which set those rows are from, their change, how they differ from the nearest row of "
            "the other set, and how common their values are in each set"
        )
    return [
        *contents,
        f"what changed in {counted(len(columns), 'column')}, as medians, shares and classes",
        f"each set's histogram of {with_bars}",
    ]
