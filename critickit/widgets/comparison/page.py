"""What a saved comparison says in words, and its account of the data in the file."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from critickit.arguments import counted
from critickit.comparison.columns import ColumnChange
from critickit.comparison.comparison import STANDS_OUT, Comparison
from critickit.comparison.verdict import correlation_text, verdict
from critickit.data.formatting import column_title, percent
from critickit.prose import Section
from critickit.widgets.comparison.packets import p_text, sizes_text
from critickit.widgets.packets import Screen
from critickit.widgets.page import Page
from critickit.widgets.parts.cards import Cards
from critickit.widgets.parts.contents import map_contents

MOST_LISTED = 30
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
        "The witness says how much more common the rows that resemble a given row are in the "
        "second set than in the first."
    ),
    "standard error": (
        "The map gives each row's change: its witness in standard errors, the unit of what chance "
        f"alone would do. A change beyond ±{STANDS_OUT} stands out."
    ),
}


def page(found: Comparison, cards: Cards) -> Page:
    opening = [
        f"This page compares two sets: {sizes_text(found)}.",
        verdict(found),
        correlation_text(found) or "",
        f"The p-value is {p_text(found)}.",
    ]
    aside = (
        "Each has changed as a whole, and would hide all else, so the map and the examples leave "
        "it out. It still counts in the verdict."
    )
    rest = [each for each in found.columns if each.changed and each not in found.set_aside]
    sections = [_columns("The columns that were set aside", aside, found.set_aside)]
    if found.columns_speak:
        title = f"The {'other ' * bool(found.set_aside)}columns that changed"
        sections.append(_columns(title, "In order of effect.", rest))
    contains = partial(_contents, cards)
    shown = [section for section in sections if section.items]
    return Page("What changed?", list(filter(None, opening)), shown, TERMS, contains)


def _columns(title: str, lead: str, changes: Sequence[ColumnChange]) -> Section:
    items = [f"{column_title(c.name)} (effect {percent(c.effect)}): {c.text}." for c in changes]
    some = f" These are the {MOST_LISTED} largest of {len(items):,}." * (len(items) > MOST_LISTED)
    return Section(title, lead + some, tuple(items[:MOST_LISTED]))


def _contents(cards: Cards, screens: Sequence[Screen]) -> list[str]:
    drawn: Any = screens[0].packets
    columns = drawn["_changes"]["rows"]
    with_bars = counted(sum(bool(each["spread"]["own"]) for each in columns), "column")
    contents = map_contents(cards, screens)
    if drawn["_more"] or drawn["_less"] or drawn["_sample"]:
        contents.append(
            "which set those rows are from, their change, how they differ from the nearest row of "
            "the other set, and how common their values are in each set"
        )
    return [
        *contents,
        f"what changed in {counted(len(columns), 'column')}, as quantiles, shares and values",
        f"each set's histogram of {with_bars}",
    ]
