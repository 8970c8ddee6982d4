"""A snapshot of a feature selection, as the widget draws it and as its saved page tells it."""

from collections.abc import Mapping, Sequence

from critickit.arguments import counted, joined
from critickit.charts.steps import totals_chart
from critickit.data.formatting import figure, visible
from critickit.features.snapshot import Snapshot, Step
from critickit.information.explanation.words import CORRELATION, NAT
from critickit.prose import Section
from critickit.widgets.features.protocol import Column, Columns, Heading
from critickit.widgets.packets import Once
from critickit.widgets.page import Page
from critickit.widgets.parts import protocol
from critickit.widgets.parts.step_controls import step_curve

STOPPED = "Stopped before the next step's gains were estimated."
MOST_NAMED = 3
TERMS = {
    "nat": NAT,
    "correlation": CORRELATION,
    "gain": "What a column tells about the target beyond what the columns before it tell.",
    "chance": "The gain that the best of so many useless columns beats one time in twenty.",
}


def heading(now: Snapshot, estimated: bool) -> Heading:
    candidates = now.candidates
    used, given = len(candidates.index), len(candidates.index.given)
    parts = [
        f"{counted(len(candidates.columns), 'column')} against {visible(candidates.target.name)}",
        counted(used, "row") if used == given else f"{used:,} of {given:,} rows",
        *["rare classes kept"] * candidates.enriched,
        f"k = {now.options.k}",
    ]
    coming = outlook(now) if estimated else STOPPED
    return {"text": " · ".join(parts), "outlook": coming, "estimated": estimated}


def columns(now: Snapshot, opened: int | None, estimated: bool) -> Columns:
    def column(place: int, gain: float | None) -> Column:
        judged = estimated and gain is not None
        marked = judged and (place == opened or place in now.leaders)
        correlation, interval, by_chance = now.correlation(place) if judged else (None, None, False)
        return {
            "place": place,
            "name": visible(now.candidates.columns[place].name),
            "alone": now.alone[place],
            "gain": gain,
            "aloneAtLeast": now.at_least(place, alone=True),
            "gainAtLeast": judged and now.at_least(place),
            "byChance": by_chance,
            "correlation": correlation,
            "interval": list(interval) if interval else None,
            "chance": now.chance(place) if marked else None,
            "remark": remark(now, place) if judged else "",
        }

    return {
        "chosen": [column(pick.column, pick.gain) for pick in now.state.picks],
        "eligible": [column(place, now.gains[place]) for place in now.ranked]
        if estimated
        else [column(place, None) for place in now.eligible],
        "excluded": [column(place, None) for place in now.state.excluded],
        "open": opened,
    }


def line(now: Snapshot) -> protocol.StepSlider:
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
    name = visible(now.candidates.columns[step.column].name)
    if step.action == "exclude":
        return {"shape": "cross", "text": f"Excluded {name}"}
    verb = "You chose" if step.manual else "Added"
    text = f"{verb} {name}: {figure(step.gain, signed=True)} nats"
    if step.passed_over:
        text += f". Passed over as no better than chance: {names(now, step.passed_over)}"
    return {"shape": "circle", "text": text}


def features_page(now: Snapshot, terms: Mapping[str, str], contents: Sequence[str]) -> Page:
    """``terms`` and ``contents`` are those of the open estimate, if there is one."""
    picks = tuple(
        f"{names(now, [pick.column])}{', chosen by hand,' * pick.manual} adds "
        f"{_amount(now, pick.column, pick.gain)}, a correlation of {now.correlation(pick.column)}. "
        f"Alone it tells {_amount(now, pick.column, now.alone[pick.column], alone=True)}."
        for pick in now.state.picks
    )
    return Page(
        title="Which columns matter?",
        opening=[*findings(now), outlook(now)],
        sections=[Section("The chosen columns", "", picks)] if picks else [],
        terms={**terms, **TERMS},
        contains=[
            f"the names and gains of {counted(len(now.candidates.columns), 'column')}",
            *contents,
        ],
    )


def outlook(now: Snapshot) -> str:
    """What would come next and why, or why nothing should."""
    if now.halt == "none left":
        return "No column is left to choose."
    rows, chosen = len(now.candidates.index), now.state.chosen
    if now.halt == "few rows":
        beside = f"another column beside {names(now, chosen)}" if chosen else "a column"
        return f"{rows:,} rows are too few to judge {beside}, so this is the place to stop."
    if now.halt == "chance":
        told = f"adds more than chance to {names(now, chosen)}" if chosen else "beats chance"
        return f"No column {told}, so this is the place to stop."
    best = now.winner
    name, gain = names(now, [best]), _amount(now, best, now.gains[best])
    if not chosen:
        most = "most" if not now.passed_over else "most beyond chance"
        coming = (
            f"On its own, {name} tells {most} about {visible(now.candidates.target.name)}: {gain}."
        )
    else:
        coming = f"Next comes {name}, which adds {gain} to {names(now, chosen)}."
    return coming + (_lucky(now) or _redundant(now))


def remark(now: Snapshot, column: int) -> str:
    """Why it is passed over or chosen, or which pick makes it add more, or less, than alone."""
    if now.halt is None and column in now.passed_over:
        return "no more than chance"
    if any(pick.manual for pick in now.state.picks if pick.column == column):
        return "by hand"
    if (influence := now.influence(column)) is None:
        return ""
    other = names(now, [influence.column])
    return f"matters given {other}" if influence.raised else f"repeats {other}"


def findings(now: Snapshot) -> list[str]:
    target, state = visible(now.candidates.target.name), now.state
    among = counted(len(now.candidates.columns), "column")
    found = [f"Nothing has been chosen yet from {among} that may tell about {target}."]
    if state.picks:
        found = [
            f"Of {among}, these were chosen one at a time for what each adds about {target}: "
            f"{names(now, state.chosen, most=None)}.",
            f"Their gains come to {figure(state.total)} nats.",
        ]
    if manual := [pick.column for pick in state.picks if pick.manual]:
        found.append(f"Chosen by hand, whatever the gain: {names(now, manual, most=None)}.")
    if state.excluded:
        found.append(f"Excluded by hand: {names(now, state.excluded, most=None)}.")
    return found


def names(now: Snapshot, columns: Sequence[int], most: int | None = MOST_NAMED) -> str:
    return joined((visible(now.candidates.columns[column].name) for column in columns), most)


def _amount(now: Snapshot, column: int, nats: float, *, alone: bool = False) -> str:
    return f"{'at least ' * now.at_least(column, alone=alone)}{figure(nats)} nats"


def _lucky(now: Snapshot) -> str:
    """Why the longest bar does not win."""
    if not (columns := now.passed_over):
        return ""
    has, it = ("has", "it") if len(columns) == 1 else ("have", "them")
    return f" {names(now, columns)} {has} a longer bar, but chance alone can give {it} as much."


def _redundant(now: Snapshot) -> str:
    """The columns that a ranking by what each tells alone would have taken first."""
    best = now.winner
    repeating: dict[int, list[int]] = {}
    for column in now.eligible:
        influence = now.influence(column) if now.alone[column] > now.alone[best] else None
        if influence and not influence.raised:
            repeating.setdefault(influence.column, []).append(column)
    if not repeating:
        return ""
    source, columns = max(repeating.items(), key=lambda each: len(each[1]))
    tell, repeat = ("tells", "repeats") if len(columns) == 1 else ("tell", "repeat")
    return f" Alone, {names(now, columns)} {tell} more, but mostly {repeat} {names(now, [source])}."
