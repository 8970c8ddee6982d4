"""Warnings about a selection's state: its kernel, its noise, its shares and its target."""

import numpy as np

from critickit.arguments import counted, joined, listed
from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import take
from critickit.core.criticisms import Rule
from critickit.core.distances import squared_distances
from critickit.core.kernels import Radial, evaluate
from critickit.data.formatting import column_title, percent
from critickit.data.marks import group_marks
from critickit.report import Doubt
from critickit.selection.assignment import Assignment
from critickit.selection.engine import Engine, per_kernel
from critickit.selection.history import State
from critickit.selection.kernel_choice import KernelChoice
from critickit.selection.unmatched import causes

#: The witness is noisy where the MMD is under so many times its noise floor.
NOISY_WITNESS = 5
#: Two rows are wholly unalike where k(x, y) is under this share of √(k(x, x) k(y, y)).
UNALIKE = 1e-4
#: A kernel is too narrow where rows are less alike than this, and too wide where they differ less.
NEGLIGIBLE = 0.01
#: A kernel may miss symmetry, and positive semi-definiteness, by these shares of its largest value.
ASYMMETRY, INDEFINITENESS = 1e-6, 1e-4
#: The most rows to compare with the prototypes, and the most on which to check a kernel.
MOST_COMPARED, MOST_CHECKED_ROWS = 200, 400


def doubts(engine: Engine, state: State) -> list[Doubt]:
    """Every doubt that holds in a state."""
    found = [target_doubt(engine, state.kernel), kernel_doubt(engine, state.kernel)]
    if not all(pick.far for pick in state.criticisms):
        found.append(noise_doubt(engine, state))
    return [*filter(None, found), *share_doubts(engine, state)]


@per_kernel
def kernel_doubt(engine: Engine, choice: KernelChoice) -> Doubt | None:
    """Check a kernel on a few rows. One that is no similarity at all raises an error."""
    few = engine.probe[:: 1 + engine.probe.shape[0] // MOST_CHECKED_ROWS]
    values, kernel = evaluate(choice.function, few, few), choice.function
    size, subject = np.abs(values).max(), f"The kernel {choice.title!r}"
    if np.abs(values - values.T).max() > ASYMMETRY * size:
        raise ValueError(f"{subject} is not symmetric: k(a, b) ≠ k(b, a).")
    if values.diagonal().max() < ASYMMETRY * size:
        raise ValueError(
            f"{subject} gives no row any similarity to itself, as distances would. "
            "Turn distances d into similarities, for instance by exp(-d² / median(d²))."
        )
    if not isinstance(kernel, Radial) and np.linalg.eigvalsh(values)[0] < -INDEFINITENESS * size:
        return Doubt(
            "kernel",
            f"{subject} is not positive semi-definite, so its MMD² can reach 0 while the "
            "prototypes still miss the data. Try kernel='rbf'.",
        )
    if (fault := _bandwidth_fault(values, few)) is None:
        return None
    remedy = "kernel='rbf', which sets its bandwidth from the data"
    if isinstance(kernel, Radial):
        remedy = f"gamma={type(kernel)().resolve(engine.probe).gamma:.3g}, from the median distance"
    return Doubt("kernel", f"{subject} is {fault}, so the picks mean little. Try {remedy}.")


def _bandwidth_fault(values: Floats, rows: Matrix) -> str | None:
    different, own = squared_distances(rows, rows) > 0, values.diagonal()
    if len(values) < 3 or not different.any() or (own <= 0).any():
        return None
    likeness = np.where(different, np.abs(values) / np.sqrt(np.outer(own, own)), 0)
    if np.median(likeness.max(axis=1)) < NEGLIGIBLE:
        return "too narrow: every row resembles only itself"
    wide = values[different].mean() > (1 - NEGLIGIBLE) * own.mean()
    return "too wide: all rows look alike" if wide else None


@per_kernel
def target_doubt(engine: Engine, kernel: KernelChoice) -> Doubt | None:
    """Describe the part of the target that the pool has nothing like, if there is one."""
    if not engine.has_target or not (found := engine.unmatched(kernel)).share:
        return None
    target = engine.population
    part = f"{percent(found.share)} of the target ({counted(len(found.rows), 'row')})"
    if len(np.unique(found.checked)) < len(target.index):
        part = f"about {percent(found.share)} of the target ({len(found.rows):,} sampled rows)"
    (marks,) = group_marks(target, [found.rows])
    traits = "; ".join(f"{column_title(mark.feature)} {mark.brief}" for mark in marks)
    text = f"The pool has nothing like {part}{traits and ': '}{traits}."
    if names := causes(found, engine.features, target):
        text += f" They differ from its nearest rows mostly in {joined(map(column_title, names))}."
    remedy = "add such rows to the pool, or leave out of features= what need not match"
    return Doubt("unmatched", f"{text} No pick can stand for them: {remedy}.")


def noise_doubt(engine: Engine, state: State) -> Doubt | None:
    """Warn if criticisms of these prototypes would mostly find the kernel mean's own error."""
    floor = engine.baseline(state.kernel).noise_floor
    if engine.coverage(state).mmd2 ** 0.5 >= NOISY_WITNESS * floor:
        return None
    sampled = isinstance(engine.method, int)
    remedy = "Raise subsample=, or pass None" if sampled else "Pass subsample=None"
    return Doubt(
        "noise",
        f"The MMD is within {NOISY_WITNESS} times its noise floor of {floor:.2g}, so the "
        f"witness behind the criticisms is mostly noise. {remedy}.",
    )


def exhaustion_doubt(
    engine: Engine, state: State, rule: Rule | None, done: int, count: int
) -> Doubt:
    """Say why no row was eligible as the next criticism."""
    barred = np.concatenate([state.taken, engine.weightless])
    text = f"Stopped after {done} of {counted(count, 'criticism')}: "
    if (rule and rule.far) or not np.delete(engine.distance_to_picks(state), barred).any():
        return Doubt("copies", f"{text}every other row is a copy of a pick.")
    cause = "the kernel's rank is reached, so every other row repeats them"
    return Doubt("rank", f"{text}{cause}. regularizer=None goes on.")


def share_doubts(engine: Engine, state: State) -> list[Doubt]:
    """Warn if the assignment of rows to their nearest prototypes is meaningless."""
    if not state.prototypes:
        return []
    coverage, index, found = engine.coverage(state), engine.features.index, []
    if (blank := coverage.rows[coverage.gram.diagonal[coverage.rows] <= 0]).size:
        text = (
            f"The kernel finds {counted(len(blank), 'prototype')} like nothing at all, since "
            f"k(x, x) = 0, so the shares mean nothing: {listed(map(index.name, blank))}. "
            "Remove the empty rows from the data, or exclude them."
        )
        found.append(Doubt("blank prototype", text, index.positions[blank]))
    rows = unrepresented(engine.assignment(state))
    if rows.size and not kernel_doubt(engine, state.kernel):
        text = (
            "Most rows resemble no prototype at all, so the shares mean nothing. Add prototypes, "
            "or use a wider kernel or denser features, such as embeddings."
        )
        positions = rows[:0] if engine.has_target else index.positions[rows]
        found.append(Doubt("no resemblance", text, positions))
    return found


def unrepresented(assignment: Assignment) -> Ints:
    """Find the target's rows that resemble no prototype, if they are most of it."""
    gram, target, prototypes = assignment.gram, assignment.target, assignment.prototypes
    limits = UNALIKE * np.sqrt(np.abs(assignment.diagonal * gram.diagonal[prototypes].max()))
    unalike = np.abs(assignment.similarity) <= limits
    rows, share = np.flatnonzero(unalike), target.mean(unalike.astype(float))
    if share > 0.5:
        # A sum is also small where its terms cancel, or where classes differ: look at the terms.
        few = rows[:: 1 + len(rows) // MOST_COMPARED]
        pair = take(target.rows.values, few), take(gram.rows.values, prototypes)
        likeness = np.abs(evaluate(gram.kernel, *pair))
        share *= float((likeness.max(axis=1) <= limits[few]).mean())
    return rows if share > 0.5 else rows[:0]
