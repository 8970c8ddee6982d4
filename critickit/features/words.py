"""A step of a feature selection in plain sentences, for the widget and its saved page."""

from collections.abc import Sequence

from critickit.arguments import counted, joined
from critickit.features.snapshot import Snapshot

MOST_NAMED = 3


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
    name, gain = names(now, [best]), f"{now.gains[best]:.3g} nats"
    if not chosen:
        return f"On its own, {name} tells most about {now.candidates.target.name}: {gain}."
    return f"Next comes {name}, which adds {gain} to {names(now, chosen)}.{_passed_over(now)}"


def remark(now: Snapshot, column: int) -> str:
    """Which chosen column explains why this one adds more, or less, than it tells alone."""
    if (influence := now.influence(column)) is None:
        return ""
    other = names(now, [influence.column])
    return f"matters given {other}" if influence.raised else f"repeats {other}"


def findings(now: Snapshot) -> list[str]:
    target, state = now.candidates.target.name, now.state
    among = counted(len(now.candidates.columns), "column")
    if not state.picks:
        return [f"Nothing has been chosen yet from {among} that may tell about {target}."]
    return [
        f"Of {among}, these were chosen one at a time for what each adds about {target}: "
        f"{names(now, state.chosen, most=len(state.chosen))}.",
        f"Their gains come to {state.total:.3g} nats.",
    ]


def names(now: Snapshot, columns: Sequence[int], most: int = MOST_NAMED) -> str:
    return joined((str(now.candidates.columns[column].name) for column in columns), most)


def _passed_over(now: Snapshot) -> str:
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
