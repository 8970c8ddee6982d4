"""The chosen point in words and symbols."""

from typing import Any

import numpy as np

from critickit.widgets.ksg.neighbourhood import Neighbourhood
from critickit.widgets.ksg.scene import Scene

#: An operator, the term in symbols, the term in numbers, and the count that it belongs to.
Term = tuple[str, str, str, str | None]

ROLES = {"n_x": "in_x", "n_xz": "in_x", "n_y": "in_y", "n_yz": "in_y", "n_z": "in_z"}


def three_digits(value: float) -> str:
    return f"{value:#.3g}".rstrip(".").replace("-", "−") if value else "0"


def headline(scene: Scene) -> str:
    estimate = scene.estimate
    summary = {name: values[0] for name, values in estimate.in_units().items()}
    error = f" ± {summary['std_error']:.2g}" if "std_error" in summary else ""
    chance = f", p = {summary['p_value']:.3g}" if "p_value" in summary else ""
    return f"{three_digits(summary['mi'])}{error} {estimate.options.units}{chance}"


def explanation(around: Neighbourhood) -> dict[str, Any]:
    scene, row = around.scene, around.row
    position, name = int(scene.index.positions[row]), scene.index.name(row)
    local, units = scene.local[row], scene.estimate.options.units
    counts = {name: int(values[row]) for name, values in scene.counts.items()}
    terms = _terms(around, counts)
    return {
        "heading": f"Point {position}" + (f" · index {name}" if name != str(position) else ""),
        "legend": _legend(around, counts),
        "terms": [
            {"sign": sign, "symbols": symbols, "numbers": numbers, "role": ROLES.get(count or "")}
            for sign, symbols, numbers, count in terms
        ],
        "value": f"{three_digits(scene.estimate.local.mi[0, row])} nats"
        + (f" = {three_digits(local)} bits" if units == "bits" else ""),
        "share": f"As one of {len(scene.local):,} in the mean, this point "
        f"{'adds' if local >= 0 else 'takes away'} "
        f"{three_digits(abs(local) / len(scene.local))} {units}.",
        "remarks": [_edge(around), *_ties(around), *_left_out(around)],
    }


def plain_lines(words: dict[str, Any]) -> list[str]:
    """The explanation without its layout, for a standalone chart."""
    colours = {"in_x": "Blue", "in_y": "Orange", "in_z": "Green", "neighbour": "Rings"}
    formula = " ".join(f"{term['sign']} {term['numbers']}" for term in words["terms"]).strip()
    return [
        f"{words['heading']}: {formula} = {words['value']}",
        " ".join(
            f"{colours[key['role']]}: {key['count']} {key['text']}." for key in words["legend"]
        ),
        *words["remarks"],
    ]


def _terms(around: Neighbourhood, counts: dict[str, int]) -> list[Term]:
    method, rows, k = around.scene.estimate.method, len(around.scene.index), len(around.neighbours)

    def of(sign: str, name: str, plus_one: bool = True, function: str = "ψ") -> Term:
        symbols = f"{name} + 1" if plus_one else name
        return sign, f"{function}({symbols})", f"{function}({counts[name] + plus_one})", name

    if method == "counts":
        logs = (of(sign, name, function="ln") for sign, name in (("−", "n_x"), ("−", "n_y")))
        return [of("", "n_xy", function="ln"), ("+", "ln(N)", f"ln({rows})", None), *logs]
    first: Term = ("", "ψ(k)", f"ψ({k})", None)
    everyone: Term = ("+", "ψ(N)", f"ψ({rows})", None)
    if method == "conditional":
        return [first, of("+", "n_z"), of("−", "n_xz"), of("−", "n_yz")]
    if method == "ksg2":
        corner: Term = ("−", "1/k", f"1/{k}", None)
        return [first, corner, everyone, of("−", "n_x", False), of("−", "n_y", False)]
    x_plus, y_plus = (method == "ksg1" or strip.by_class for strip in (around.x, around.y))
    return [first, everyone, of("−", "n_x", x_plus), of("−", "n_y", y_plus)]


def _legend(around: Neighbourhood, counts: dict[str, int]) -> list[dict[str, str]]:
    texts = {
        "n_x": "more in its class of x" if around.x.by_class else "in the x strip",
        "n_y": "more in its class of y" if around.y.by_class else "in the y strip",
        "n_xz": "near in x and z",
        "n_yz": "near in y and z",
        "n_z": "near in z, the given",
    }
    keys = [
        {"role": ROLES[name], "count": f"{name} = {count:,}", "text": texts[name]}
        for name, count in counts.items()
        if name in ROLES
    ]
    if k := len(around.neighbours):
        kind = "classmates" if around.scene.estimate.method == "ross" else "neighbours"
        keys.insert(0, {"role": "neighbour", "count": f"k = {k}", "text": f"nearest {kind}"})
    return keys


def _edge(around: Neighbourhood) -> str:
    method, neighbours = around.scene.estimate.method, around.neighbours
    if method == "counts":
        return "No neighbours are needed: n_xy other rows share both of this point's values."
    points = around.scene.index.positions[neighbours]
    dx, dy = around.x.distances[neighbours], around.y.distances[neighbours]
    if method == "ross":
        return (
            f"Classmate {points[-1]} sets the strip’s width. Rows of any class in it are counted."
        )
    if method == "ksg2":
        wide, tall = points[np.argmax(dx)], points[np.argmax(dy)]
        if wide == tall:
            return f"One neighbour, {wide}, fixes the rectangle from its corner. KSG2 counts it."
        return f"Two neighbours fix the rectangle: {wide} its width, {tall} its height. Both count."
    side = "x" if dx[-1] == around.x.radius else "y" if dy[-1] == around.y.radius else "z"
    shape = "square" if method == "ksg1" else "cube"
    return f"Neighbour {points[-1]} sets the {shape} in {side}, where the edge is not counted."


def _ties(around: Neighbourhood) -> list[str]:
    options = around.scene.estimate.options
    if options.ties == "keep" and options.scale != "rank":
        return []
    tied = " and ".join(
        f"{left_out:,} fell outside the {side} strip"
        for side, strip in (("x", around.x), ("y", around.y))
        if (left_out := around.tied_at_edge(strip))
    )
    return [f"Jitter put equal values on both sides of an edge: {tied}."] if tied else []


def _left_out(around: Neighbourhood) -> list[str]:
    estimate = around.scene.estimate
    remarks = []
    if estimate.method == "conditional":
        remarks.append("The close-up holds only rows that are near in z.")
    elif any(
        len(strip.variable.columns) > 1 and not strip.by_class for strip in (around.x, around.y)
    ):
        remarks.append(
            "A row is counted only if it is near in every column, as the close-up shows."
        )
    if estimate.problem.points.window:
        remarks.append(f"Rows within {estimate.options.theiler} places of this one are left out.")
    if not around.all_drawn:
        remarks.append("Only a sample of the counted rows is drawn; the counts are exact.")
    return remarks
