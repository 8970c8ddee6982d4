"""The panel as one Altair chart, with its words as the subtitle."""

import textwrap

import altair as alt

from critickit.charts.ksg.assembly import side_by_side
from critickit.charts.ksg.effect import curve_content
from critickit.charts.ksg.parts import Content
from critickit.charts.ksg.point import shown_point
from critickit.charts.ksg.scene import Scene
from critickit.core.arrays import Ints
from critickit.information.explanation.curve import Curve
from critickit.information.explanation.summary import footnotes, headline
from critickit.information.explanation.words import Words

LINE = 170  # letters that fit above the charts
MARKS = {
    "neighbour": "Rings",
    "in_x": "Blue",
    "in_y": "Orange",
    "in_z": "Green",
    "in_both": "Stars",
}


def standalone(
    scene: Scene, position: int | None, marked: Ints, marking: Content, curve: Curve
) -> alt.HConcatChart:
    estimate = scene.estimate
    point, words = shown_point(scene, position, marked)
    lines = [*footnotes(estimate), *(_lines(words) if words else []), *estimate.report.warnings]
    if len(scene.background) < len(scene.index):
        lines.append(f"The grey dots are {len(scene.background):,} of {len(scene.index):,} rows.")
    if marked.size:
        caveat = scene.marking_caveat(marked)
        lines.append(f"Purple: {len(marked):,} marked{caveat and f', {caveat}'}.")
    content, parts = scene.content() | point | marking, scene.parts
    if curve.has_line:
        content, parts = content | curve_content(curve, estimate), [*parts, "curve"]
    wrapped = [part for line in lines for part in textwrap.wrap(line, LINE)]
    return side_by_side(content, parts, f"{estimate.problem.title} = {headline(estimate)}", wrapped)


def _lines(words: Words) -> list[str]:
    values = ", ".join(f"{each['name']} {each['text']}".strip() for each in words["values"])
    formula = " ".join(f"{term['sign']} {term['numbers']}" for term in words["terms"]).strip()
    return [
        f"{words['heading']} ({values}): {formula or 'local MI'} = {words['value']}",
        " ".join(f"{MARKS[key['role']]}: {key['count']} {key['text']}." for key in words["legend"]),
        " ".join(words["remarks"]),
    ]
