"""Each kind of step, worked out in full before anything is changed."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from critickit.arguments import counted
from critickit.core.arrays import Ints
from critickit.core.criticisms import Rule
from critickit.core.progress import track
from critickit.core.prototypes import swaps
from critickit.report import Doubt, warn
from critickit.selection import tuning
from critickit.selection.doubts import kernel_doubt, unrepresented
from critickit.selection.engine import Engine
from critickit.selection.history import Action, History, Pick, Picks, State, Step

MOST_PROTOTYPES = 10_000
MOST_CRITICISMS = 1_000


def check_room(engine: Engine, state: State, count: int, rule: Rule | None) -> None:
    """Refuse picks that cannot all be made, before making any."""
    free = engine.free(state)
    if count > free:
        raise ValueError(
            f"count={count:,} is more than the {counted(free, 'row')} not yet picked or excluded"
            + (", and not of weight 0." if engine.weightless.size else ".")
        )
    _check_limits(state, count, rule)


def greedy(engine: Engine, history: History, rule: Rule | None) -> Step | None:
    """The best next pick, or None if no row is eligible."""
    ranking = engine.ranking(history.state, rule)
    row = ranking.winner()
    if row is None:
        return None
    pick = Pick(row, history.cursor + 1, ranking.gain(row), rule=rule)
    return _picking(engine, history.state, pick)


def manual(engine: Engine, history: History, row: int, rule: Rule | None, instead: bool) -> Step:
    state = history.before(history.cursor) if instead else history.state
    subject = f"Sample {engine.features.index.name(row)}"
    if row in state.excluded:
        raise ValueError(f"{subject} is excluded. Go back to before that step to pick it.")
    if row in state.prototype_rows or (rule and row in state.criticism_rows):
        role = "prototype" if row in state.prototype_rows else "criticism"
        raise ValueError(f"{subject} is a {role} already.")
    if row in engine.weightless:
        raise ValueError(f"{subject} has weight 0, so it is no part of the data to be picked.")
    _check_limits(state, 1, rule)
    gain = engine.ranking(state, rule, exact=[row]).gain(row)
    pick = Pick(row, history.cursor + 1, gain, manual=True, rule=rule)
    return replace(_picking(engine, state, pick), instead=instead)


def exclusion(engine: Engine, history: History, rows: Ints) -> Step:
    """Exclude rows, passing over those that are excluded already, unless all are."""
    new = np.setdiff1d(rows, history.state.excluded).tolist()
    if not new:
        name = engine.features.index.name(rows[0])
        subject = f"Sample {name} is" if len(rows) == 1 else "These samples are all"
        raise ValueError(f"{subject} excluded already.")
    state = history.state.excluding(*new)
    which = {"row": new[0]} if len(new) == 1 else {"rows": tuple(new)}
    gain = _change(engine, history.state, state)
    return _step(engine, "exclude", state, gain, manual=True, **which)


def new_kernel(engine: Engine, history: History, kernel: Any) -> Step:
    """Change the kernel, and make the greedy picks anew in their order. Manual ones stay."""
    old, choice = history.state, engine.choose(kernel)
    doubt = kernel_doubt(engine, choice)
    picks = (*old.prototypes, *old.criticisms)
    reserved = tuple(pick.row for pick in picks if pick.manual)
    state = State(choice, excluded=old.excluded)
    for pick in track(picks, "Picking anew", len(picks)):
        kept = [pick.row] if pick.manual else []
        ranking = engine.ranking(state, pick.rule, exact=kept, reserved=reserved)
        if pick.manual:
            state = state.with_pick(replace(pick, gain=ranking.gain(pick.row)))
        elif (row := ranking.winner()) is not None:
            gain = ranking.gain(row)
            state = state.with_pick(Pick(row, history.cursor + 1, gain, rule=pick.rule))
    if doubt:
        warn(doubt)
    if lost := len(old.criticisms) - len(state.criticisms):
        warn(Doubt("rank", f"The new kernel's rank leaves no room for {lost} of the criticisms."))
    return _step(engine, "kernel", state, math.nan, manual=True)


def tuned_kernel(engine: Engine, history: History) -> Step:
    """Change to the best bandwidth under which most rows still resemble a prototype."""
    state = history.state
    if state.kernel.gamma is None:
        raise ValueError(
            f"tune needs a kernel with a gamma, and {state.kernel.title!r} has none. "
            "Select from the rows with kernel='rbf'."
        )
    if not state.prototypes:
        raise ValueError("tune needs prototypes to judge by. Call add_prototypes first.")
    for trials in tuning.trials(engine, state):
        (chosen,) = (trial for trial in trials if trial.chosen)
        if math.isclose(chosen.gamma, state.kernel.gamma):  # picking anew would undo a refinement
            kernel = replace(state.kernel, automatic=False) if state.kernel.name else state.kernel
            step = _step(engine, "kernel", replace(state, kernel=kernel), math.nan, manual=True)
        else:
            step = new_kernel(engine, history, state.kernel.with_gamma(chosen.gamma))
        if chosen.factor == 1 or not unrepresented(engine.assignment(step.state)).size:
            break
    return replace(step, trials=trials)


def refinement(engine: Engine, history: History) -> Step:
    old = history.state
    if not old.prototypes:
        raise ValueError("refine needs prototypes to swap. Call add_prototypes first.")
    picks = list(old.prototypes)
    free = [slot for slot, pick in enumerate(picks) if not pick.manual]
    barred = np.concatenate([old.taken[len(picks) :], engine.weightless])
    for slot, row, gain in swaps(engine.coverage(old), free, barred):
        picks[slot] = Pick(row, history.cursor + 1, gain)
    state = replace(old, prototypes=Picks(picks))
    return _step(engine, "refine", state, _change(engine, old, state))


def _check_limits(state: State, count: int, rule: Rule | None) -> None:
    if rule and not state.prototypes:
        raise ValueError("A criticism needs a prototype to criticise. Add a prototype first.")
    role, held, most = (
        ("criticisms", state.criticisms, MOST_CRITICISMS)
        if rule
        else ("prototypes", state.prototypes, MOST_PROTOTYPES)
    )
    if len(held) + count > most:
        raise ValueError(
            f"count={count:,} would pass the limit of {most:,} {role}. "
            "Split the data, for instance by class, and select within each part."
        )


def _picking(engine: Engine, state: State, pick: Pick) -> Step:
    action: Action = "criticism" if pick.rule else "prototype"
    if pick.far:  # cache its group while the far rows are at hand
        engine.far_group(state, pick.row)
    details = {"row": pick.row, "manual": pick.manual, "rule": pick.rule}
    return _step(engine, action, state.with_pick(pick), pick.gain, **details)


def _change(engine: Engine, old: State, new: State) -> float:
    """The change in J. The old state goes first, so that the new one stays the latest cached."""
    return -engine.coverage(old).objective + engine.coverage(new).objective


def _step(engine: Engine, action: Action, state: State, gain: float, **details: Any) -> Step:
    coverage = engine.coverage(state)
    return Step(action, state, gain, coverage.objective, coverage.mmd2, **details)
