"""What a reader needs, beside the formula, to arrive at a row's counts."""

import numpy as np

from critickit.arguments import counted
from critickit.information.explanation.neighbourhood import Neighbourhood
from critickit.information.explanation.sides import classes_of, own_columns


def remarks(around: Neighbourhood) -> list[str]:
    said = (_cell(around), _edge(around), _ties(around), _columns(around), _window(around))
    return [remark for remark in said if remark]


def _cell(around: Neighbourhood) -> str:
    variables = [strip.side.variable for strip in around.strips.values()]
    labels = [text for variable in variables for text in classes_of(variable, around.row)]
    if not labels:
        return ""
    estimate, found = around.estimate, len(around.neighbours)
    noun = "class" if len(labels) == 1 else "cell of classes"
    cell = f"Its {noun}, {', '.join(labels)}, holds {counted(around.cell_size, 'row')}"
    if estimate.method == "counts":
        return f"{cell}. Classes are counted exactly, so no neighbours are needed."
    if not found:
        return f"{cell}. With no neighbour there to measure by, this row adds exactly 0."
    if found < estimate.options.ks[0]:
        return f"{cell}, so k is only {found} here."
    return f"{cell}. Neighbours come from these alone."


def _edge(around: Neighbourhood) -> str:
    method, neighbours = around.estimate.method, around.neighbours
    if not neighbours.size:
        return ""
    strips = {letter: each for letter, each in around.strips.items() if each.side.has_numbers}
    if not any(strip.reach for strip in strips.values()):
        left = "only jitter" if any(strip.radius for strip in strips.values()) else "0"
        return f"Its neighbours have exactly its values, so the strips’ width is {left}."
    points = around.estimate.problem.index.positions[neighbours]
    if method == "ross":
        return (
            f"Classmate {points[-1]} sets the strip’s width. Rows of any class in it are counted."
        )
    if method == "ksg2":
        wide, tall = (points[strip.distances[neighbours].argmax()] for strip in strips.values())
        if wide == tall:
            return f"One neighbour, {wide}, fixes the rectangle from its corner. KSG2 counts it."
        return (
            f"Neighbour {wide} fixes the rectangle’s width, and neighbour {tall} its height. "
            "KSG2 counts both."
        )
    last = neighbours[-1]
    column = max(strips.values(), key=lambda strip: strip.distances[last]).side.widest(
        around.row, last
    )
    return f"Neighbour {points[-1]} sets the box’s size, in {column}. The edge is not counted."


def _ties(around: Neighbourhood) -> str:
    options = around.estimate.options
    if options.scale == "rank":
        split = " and ".join(
            f"{left_out:,} fell outside the {letter} strip"
            for letter in around.strips
            if around.neighbours.size and (left_out := around.split_by_rank(letter))
        )
        return (
            split and f"Equal values are ranked in random order, and an edge parts some: {split}."
        )
    sums = "; ".join(
        f"{tie.count} = {tie.inside:,} inside + {tie.taken:,} of {tie.on_edge:,} on the edge"
        for tie in around.ties()
    )
    repeats = any(np.any(strip.side.variable.repeats) for strip in around.strips.values())
    cause = "Jitter" if options.ties == "jitter" and repeats else "Rounding"
    return sums and f"{cause} put rows that tie with an edge in or out: {sums}."


def _columns(around: Neighbourhood) -> str:
    sides = {letter: strip.side for letter, strip in around.strips.items()}
    if not around.neighbours.size:
        return ""
    if "z" in sides:
        return "The close-up holds only the rows that n_z counts, and the neighbours."
    if any(side.has_numbers and len(own_columns(side.variable)) > 1 for side in sides.values()):
        return "A row is counted only if it is near in every column, as the close-up shows."
    return ""


def _window(around: Neighbourhood) -> str:
    estimate = around.estimate
    if not estimate.problem.joint.window:
        return ""
    return f"Rows within {counted(estimate.options.theiler, 'place')} of this one are left out."
