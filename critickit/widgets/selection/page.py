"""What a saved selection says in words, and its account of the data in the file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from critickit.arguments import counted
from critickit.prose import Section
from critickit.selection.balance import shown_balance, verdict
from critickit.selection.snapshot import Snapshot
from critickit.selection.summary import Overview, sections
from critickit.slices.groups import Failures
from critickit.widgets.packets import Screen
from critickit.widgets.page import Page
from critickit.widgets.parts.cards import Cards
from critickit.widgets.parts.contents import map_contents
from critickit.widgets.selection import failures

TERMS = {
    "witness": (
        "Positive where the data (or the target) has more rows than the prototypes suggest "
        "(under-represented), and negative where it has fewer (over-represented)."
    ),
    "MMD²": "How unlike the data the prototypes are, taken together. 0 is a perfect match.",
    "gain": "How much picking a row would help. Each step takes the row with the highest.",
}


def gist(said: Overview) -> list[str]:
    """The widget's opening sentences, as text."""
    groups = [f"Prototype {each.number}, {each.size}: {each.text}." for each in said.largest]
    rare = [f"Criticism {each.number}, {each.size}: {each.text}." for each in said.rare]
    return [said.reading, *groups, *rare]


def page(now: Snapshot, cards: Cards, found: Failures | None) -> Page:
    opening, *others = sections(now)
    contains = partial(_contents, cards)
    if found:
        rest = [failures.section(found), replace(opening, heading="The data"), *others]
        rest.append(Section("Terms", "", tuple(f"{term}: {text}" for term, text in TERMS.items())))
        return Page("Where the model fails", failures.opening(found), rest, {}, contains)
    shown = shown_balance(now) if now.target else []
    said = [opening.text, *([verdict(now, shown)] if shown else [])]
    return Page("Prototypes and criticisms", said, others, TERMS, contains)


def _contents(cards: Cards, screens: Sequence[Screen]) -> list[str]:
    drawn: list[Any] = [screen.packets for screen in screens]
    contents = map_contents(cards, screens)
    if any(each["_line"]["steps"].value for each in drawn):
        contents.append("the index value of each step's row, undone steps included")
    if any(each["_criticisms"]["tiles"] or each["_sample"]["details"] for each in drawn):
        contents.append("how some of those rows differ from their prototypes")
    galleries = [each[name] for each in drawn for name in ("_prototypes", "_criticisms")]
    marked = any(tile["marks"] for gallery in galleries for tile in gallery["tiles"])
    if marked or any(each["_introduction"] for each in drawn):
        contents.append("what sets each group apart, as medians, classes or words")
    if any(each["_balance"] and each["_balance"]["columns"] for each in drawn):
        contents.append("the mean, or one class's share, of each column in the balance")
    if (rings := drawn[0]["_rings"]) and drawn[0]["_scene"].others:
        contents.append(f"the place on the map of {counted(len(rings['flagged']), 'target row')}")
    details = [each["_sample"]["details"] for each in drawn]
    if columns := {spread["name"] for each in details if each for spread in each["spreads"]}:
        contents.append(f"histograms of {counted(len(columns), 'column')}")
    return contents + failures.contents(drawn)
