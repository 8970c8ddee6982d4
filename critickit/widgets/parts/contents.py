"""What a saved page with a map holds of the user's data, counted from its packets."""

from collections.abc import Iterator, Sequence
from dataclasses import is_dataclass
from typing import Any

from critickit.arguments import counted, joined
from critickit.data.formatting import column_title
from critickit.data.keywords import name_column, prose_columns
from critickit.widgets.packets import Once, Screen
from critickit.widgets.parts.cards import Cards


def map_contents(cards: Cards, screens: Sequence[Screen]) -> list[str]:
    features = cards.features
    drawn: list[Any] = [screen.packets for screen in screens]
    menu, rows = drawn[0]["_colour_menu"], counted(len(features.index), "row")
    colour = dict(menu["own"]).get(menu["chosen"]) or menu["chosen"].removeprefix("column:")
    contents = [f"the place on the map of each of {rows}, and its colour by {colour}"]
    if held := _held_columns(cards, drawn):
        contents.append(f"values of the column{'s' * (len(held) > 1)} {joined(held)}")
    if any(each["_lit"] for each in drawn):
        contents.append("which rows are lit on the map")
    if menu["columns"]:
        contents.append(f"the names of {counted(len(menu['columns']), 'column')}")
    if shown := {each["row"] for each in _records(drawn) if {"preview", "row"} <= each.keys()}:
        labelled = ", label" if features.labels else ""
        contents.append(f"the index value{labelled} and preview of {counted(len(shown), 'row')}")
    if any(each["_row_list"] for each in drawn):
        contents.append("the index values and features of the marked rows that were dropped")
    return contents


def _held_columns(cards: Cards, drawn: list[Any]) -> list[str]:
    """The table's columns that reach a page: by the map, the sentences, the cards or by name."""
    features, source = cards.features, cards.features.source.unwalled()
    if not source.has_records:
        return [] if not features.layout.named else list(map(column_title, features.layout.names))
    names = name_column(features)
    held = {*features.layout.names, *cards.previewer.columns, *source.role_names.get("labels", ())}
    held |= {*prose_columns(features), *([names.name] if names else ())}
    named = {each["_colour_menu"]["chosen"].removeprefix("column:") for each in drawn}
    for record in _records([{**each, "_colour_menu": None} for each in drawn]):
        axes = [name for name, *_ in record.get("axes") or ()]
        given = [record.get("name"), record.get("feature"), *axes, *(record.get("columns") or ())]
        named.update(each for each in given if isinstance(each, str))
    titles = {name: column_title(name) for name in source.all_names}
    return [title for name, title in titles.items() if name in held or title in named]


def _records(value: object) -> Iterator[dict[str, Any]]:
    """Every record in some packets, however deep."""
    if isinstance(value, Once):
        value = value.value
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for each in value if isinstance(value, list | tuple) else ():
        yield from _records(each)
