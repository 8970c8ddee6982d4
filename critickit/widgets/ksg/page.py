"""What the panel's saved page says about the estimate, and about the data in the file."""

from collections.abc import Hashable

import numpy as np

from critickit.arguments import counted
from critickit.charts.ksg.scene import Scene
from critickit.information.explanation.words import findings, glossary
from critickit.widgets.ksg.protocol import EstimatePackets
from critickit.widgets.page import Page


def panel_page(scene: Scene, packets: EstimatePackets, columns: list[Hashable]) -> Page:
    estimate, point = scene.estimate, packets["_point"]
    opening = findings(estimate)
    if point and point["words"]:
        opening.append(f"The charts show what one row, point {point['position']}, adds to it.")
    if doubts := estimate.report.doubts:
        opening.append(f"Before relying on it, read the {counted(len(doubts), 'warning')} below.")
    names = [f"the names of the table's {counted(len(columns), 'column')}"] * bool(columns)
    return Page(
        title="Mutual information, point by point",
        opening=opening,
        terms=glossary(estimate),
        contains=[*estimate_contents(scene, packets), *names],
    )


def estimate_contents(scene: Scene, packets: EstimatePackets) -> list[str]:
    """The data in the view's packets, counted from the packets themselves."""
    shown = [packets["_overview"], packets["_point"], packets["_marking"]]
    data = {
        name: each for packet in shown if packet for name, each in packet["content"]["data"].items()
    }

    def rows_in(*datasets: str) -> int:
        return len(np.unique(np.concatenate([data[name].get("position", []) for name in datasets])))

    total, drawn = len(scene.index), rows_in("rows", "marks", "brushed")
    rows = f"each of {total:,} rows" if drawn == total else f"{drawn:,} of the {total:,} rows"
    contents = [
        f"{scene.x.holds} and {scene.y.holds} for {rows}, with the row's number",
        f"the local MI and counts of {counted(rows_in('rows', 'brushed', 'chosen'), 'row')}",
        "histograms of all rows, with the number of one row in each bar",
    ]
    if near := rows_in("near"):
        contents.append(f"the distances from the chosen row to {counted(near - 1, 'other row')}")
    if (point := packets["_point"]) and (words := point["words"]):
        names = ", ".join(each["name"] for each in words["values"] if each["text"])
        contents.append(f"the chosen row's index and classes, and its values of {names}")
    return contents
