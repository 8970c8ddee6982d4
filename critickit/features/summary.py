"""A step of a feature selection in plain words: what was chosen, and what comes next."""

from collections.abc import Sequence

from critickit.arguments import counted, joined
from critickit.data.formatting import figure, visible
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
    name, gain = names(now, [best]), _amount(now, best, now.gains[best])
    if not chosen:
        most = "most" if not now.passed_over else "most beyond chance"
        coming = (
            f"On its own, {name} tells {most} about {visible(now.candidates.target.name)}: {gain}."
        )
    else:
        coming = f"Next comes {name}, which adds {gain} to {names(now, chosen)}."
    return coming + (_passed_over(now) or _redundant(now))


def picks(now: Snapshot) -> tuple[str, ...]:
    """What each chosen column adds, and what it tells alone."""
    return tuple(
        f"{names(now, [pick.column])}{', chosen by hand,' * pick.manual} adds "
        f"{_amount(now, pick.column, pick.gain)}, a correlation of {now.correlation(pick.column)}. "
        f"Alone it tells {_amount(now, pick.column, now.alone[pick.column], alone=True)}."
        for pick in now.state.picks
    )


def remark(now: Snapshot, column: int) -> str:
    """A short remark on a column: passed over, picked by hand, or influenced by which pick."""
    if now.halt is None and column in now.passed_over:
        return "no more than chance"
    if any(pick.manual for pick in now.state.picks if pick.column == column):
        return "by hand"
    if (influence := now.influence(column)) is None:
        return ""
    other = names(now, [influence.column])
    return f"matters given {other}" if influence.raised else f"repeats {other}"


def findings(now: Snapshot) -> list[str]:
    """Which columns were chosen and excluded, and what they tell together."""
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


def _passed_over(now: Snapshot) -> str:
    """A sentence on why the column with the highest gain was passed over, or ""."""
    if not (columns := now.passed_over):
        return ""
    has, it = ("has", "it") if len(columns) == 1 else ("have", "them")
    return f" {names(now, columns)} {has} a longer bar, but chance alone can give {it} as much."


def _redundant(now: Snapshot) -> str:
    """A sentence on the columns that tell more alone than the winner but repeat a pick, or ""."""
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
