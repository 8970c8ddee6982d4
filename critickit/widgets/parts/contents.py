"""Which data the map and the cards put into a saved page."""

from collections.abc import Iterator, Sequence
from typing import Any

from critickit.arguments import counted
from critickit.data.features import Features
from critickit.widgets.packets import Once
from critickit.widgets.screen import Screen


def map_contents(features: Features, screens: Sequence[Screen]) -> list[str]:
    drawn: list[Any] = [screen.packets for screen in screens]
    menu, rows = drawn[0]["_colour_menu"], counted(len(features.index), "row")
    colour = dict(menu["own"]).get(menu["chosen"]) or menu["chosen"].removeprefix("column:")
    contents = [f"the place on the map of each of {rows}, and its colour by {colour}"]
    if any(each["_lit"] for each in drawn):
        contents.append("which rows are lit on the map")
    if menu["columns"]:
        contents.append(f"the names of {counted(len(menu['columns']), 'column')}")
    if shown := set(_carded_rows(drawn)):
        labelled = ", label" if features.labels else ""
        contents.append(f"the index value{labelled} and preview of {counted(len(shown), 'row')}")
    return contents


def _carded_rows(value: object) -> Iterator[int]:
    if isinstance(value, Once):
        value = value.value
    if isinstance(value, dict) and "preview" in value and "row" in value:
        yield value["row"]
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _carded_rows(each)
