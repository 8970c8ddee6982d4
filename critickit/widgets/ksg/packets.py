"""Each packet of the panel, from the values that it depends on."""

from critickit.charts.ksg import layers
from critickit.charts.ksg.scene import Scene, curve_content, shown_point
from critickit.core.arrays import Ints
from critickit.information.estimate import Estimate
from critickit.information.explanation.curve import Curve
from critickit.information.explanation.question import Question
from critickit.information.explanation.words import footnotes, headline, method_name
from critickit.information.options import ESTIMATORS
from critickit.widgets.ksg.protocol import Content, Effect, Marking, Menu, Overview, Point, Settings


def overview(scene: Scene) -> Overview:
    estimate = scene.estimate
    return {
        "title": estimate.sample.title,
        "value": headline(estimate),
        "method": method_name(estimate),
        "footnotes": footnotes(estimate),
        "parts": scene.parts,
        "rows": len(scene.index),
        "drawn": len(scene.background),
        "lastPosition": len(scene.index.given) - 1,
        "content": _content(scene.content()),
    }


def point(scene: Scene, position: int | None, marked: Ints) -> Point:
    content, words = shown_point(scene, position, marked)
    return {"position": position, "words": words, "content": _content(content)}


def marking(
    scene: Scene, marked: Ints, span: tuple[float, float] | None, coloured: bool
) -> Marking:
    return {
        "marked": len(marked),
        "caveat": scene.marking_caveat(marked),
        "coloured": coloured,
        "content": _content(scene.marking(marked, span, coloured)),
    }


def effect(curve: Curve, estimate: Estimate, growing: bool) -> Effect | None:
    if estimate.method == "counts":
        return None
    content = _content(curve_content(curve, estimate))
    if not curve.lacking(estimate):
        return {"state": "complete", "content": content}
    if growing:
        return {"state": "growing", "content": content}
    return {"state": "bare" if curve.has_line else "absent", "content": content}


def settings(question: Question, in_time: bool) -> Settings:
    estimate = question.estimate
    sample, options = estimate.sample, estimate.options

    def menu(argument: str) -> Menu:
        names = question.names_of(argument)
        unnamed = "" if question.arguments[argument] is None else "the values passed"
        column = question.columns.index(names[0]) if len(names) == 1 else None
        return {"column": column, "name": ", ".join(map(str, names)) or unnamed}

    return {
        "columns": [str(name) for name in question.columns],
        "x": menu("x"),
        "y": menu("y"),
        "given": menu("given"),
        "k": None if estimate.method == "counts" else options.k,
        "estimator": options.estimator if estimate.method in ESTIMATORS else None,
        "lag": sample.lag if in_time else None,
        "past": sample.past if in_time else None,
        "tested": bool(options.permutations),
    }


def _content(content: layers.Content) -> Content:
    return {"data": content.data, "signals": content.signals}
