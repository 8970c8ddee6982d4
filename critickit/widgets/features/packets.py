"""A snapshot, as the feature widget's views draw it."""

from critickit.arguments import counted
from critickit.charts.steps import totals_chart
from critickit.features import words
from critickit.features.snapshot import Snapshot, Step
from critickit.widgets.features.protocol import Column, Columns, Heading
from critickit.widgets.packets import Once
from critickit.widgets.parts import protocol
from critickit.widgets.parts.curves import step_curve

STOPPED = "Stopped before the next step's gains were estimated."


def heading(now: Snapshot, estimated: bool) -> Heading:
    candidates = now.candidates
    used, given = len(candidates.index), len(candidates.index.given)
    parts = [
        f"{counted(len(candidates.columns), 'column')} against {candidates.target.name}",
        counted(used, "row") if used == given else f"{used:,} of {given:,} rows",
        f"k = {now.options.k}",
    ]
    outlook = words.outlook(now) if estimated else STOPPED
    return {"text": " · ".join(parts), "outlook": outlook, "estimated": estimated}


def columns(now: Snapshot, opened: int | None, estimated: bool) -> Columns:
    def column(place: int, gain: float | None) -> Column:
        judged = estimated and gain is not None
        marked = judged and (place == opened or place in now.leaders)
        return {
            "place": place,
            "name": str(now.candidates.columns[place].name),
            "alone": now.alone[place],
            "gain": gain,
            "chance": now.chance(place) if marked else None,
            "remark": words.remark(now, place) if judged else "",
        }

    return {
        "chosen": [column(pick.column, pick.gain) for pick in now.state.picks],
        "eligible": [column(place, now.gains[place]) for place in now.ranked]
        if estimated
        else [column(place, None) for place in now.eligible],
        "excluded": [column(place, None) for place in now.state.excluded],
        "open": opened,
    }


def line(now: Snapshot) -> protocol.Line:
    return {"cursor": now.cursor, "steps": Once([_step(now, step) for step in now.steps])}


def curve(now: Snapshot) -> protocol.Curve:
    totals = [0.0, *(step.state.total for step in now.steps)] if now.steps else []
    rows = [
        {
            "step": number,
            "total": total,
            "done": number <= now.cursor,
            "current": number == now.cursor,
            "reach": 0.5,
        }
        for number, total in enumerate(totals)
    ]
    return step_curve(totals_chart, rows)


def _step(now: Snapshot, step: Step) -> protocol.Step:
    name = now.candidates.columns[step.column].name
    if step.action == "exclude":
        return {"shape": "cross", "text": f"Excluded {name}"}
    verb = "You chose" if step.manual else "Added"
    return {"shape": "circle", "text": f"{verb} {name}: {step.gain:+.3g} nats"}
