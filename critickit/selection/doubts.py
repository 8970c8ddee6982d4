"""What a reader of one state's results should know, beyond the reading of the data."""

import numpy as np

from critickit.arguments import counted, joined, listed
from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import take
from critickit.core.distances import squared_distances
from critickit.core.kernels import Radial, evaluate
from critickit.data.formatting import column_title, percent
from critickit.data.marks import group_marks
from critickit.report import Doubt
from critickit.selection.assignment import Assignment
from critickit.selection.engine import Engine
from critickit.selection.history import State
from critickit.selection.kernel_choice import KernelChoice
from critickit.selection.unmatched import causes

NOISY_WITNESS = 5
#: Two rows are wholly unalike where k(x, y) is under this share of √(k(x, x) k(y, y)).
UNALIKE = 1e-4
MOST_COMPARED = 200
MOST_CHECKED_ROWS = 400


def doubts(engine: Engine, state: State) -> list[Doubt]:
    by_witness = not all(pick.far for pick in state.criticisms)
    noise = noise_doubt(engine, state) if by_witness else None
    return [
        *filter(
            None, [target_doubt(engine, state.kernel), kernel_doubt(engine, state.kernel), noise]
        ),
        *share_doubts(engine, state),
    ]


def kernel_doubt(engine: Engine, kernel: KernelChoice) -> Doubt | None:
    """Refuses a kernel that is no similarity at all."""
    return engine.once(_kernel_doubt, kernel)


def target_doubt(engine: Engine, kernel: KernelChoice) -> Doubt | None:
    """That the pool has nothing like a part of the target."""
    return engine.once(_target_doubt, kernel) if engine.has_target else None


def noise_doubt(engine: Engine, state: State) -> Doubt | None:
    """Whether criticisms of these prototypes would mostly find the noise of an estimate."""
    floor = engine.baseline(state.kernel).noise_floor
    if engine.coverage(state).mmd2 ** 0.5 >= NOISY_WITNESS * floor:
        return None
    remedy = (
        "Raise subsample=, or pass None"
        if isinstance(engine.method, int)
        else "Pass subsample=None"
    )
    return Doubt(
        "noise",
        f"The MMD is within {NOISY_WITNESS} times its noise floor of {floor:.2g}, so the "
        f"witness behind the criticisms is mostly noise. {remedy}.",
    )


def exhaustion_doubt(done: int, count: int, far: bool) -> Doubt:
    """That no row was eligible as the next criticism."""
    cause = (
        "every other row is a copy of a pick."
        if far
        else "the kernel's rank is reached, so every other row repeats them. "
        "regularizer=None goes on."
    )
    return Doubt("rank", f"Stopped after {done} of {counted(count, 'criticism')}: {cause}")


def share_doubts(engine: Engine, state: State) -> list[Doubt]:
    """Whether being nearest to a prototype says nothing about a row."""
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


def _target_doubt(engine: Engine, kernel: KernelChoice) -> Doubt | None:
    found, target = engine.unmatched(kernel), engine.population
    if not found.share:
        return None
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


def _kernel_doubt(engine: Engine, kernel: KernelChoice) -> Doubt | None:
    text = _kernel_fault(kernel, engine.probe)
    return Doubt("kernel", text) if text else None


def unrepresented(assignment: Assignment) -> Ints:
    """The target's rows that resemble no prototype, if they are most of it."""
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


def _kernel_fault(choice: KernelChoice, sample: Matrix) -> str | None:
    """Refuses what is no similarity at all. Returns a warning if the picks would mean little."""
    few = sample[:: 1 + sample.shape[0] // MOST_CHECKED_ROWS]
    values, kernel = evaluate(choice.function, few, few), choice.function
    size, subject = np.abs(values).max(), f"The kernel {choice.title!r}"
    if np.abs(values - values.T).max() > 1e-6 * size:
        raise ValueError(f"{subject} is not symmetric: k(a, b) ≠ k(b, a).")
    if values.diagonal().max() < 1e-6 * size:
        raise ValueError(
            f"{subject} gives no row any similarity to itself, as distances would. "
            "Turn distances d into similarities, for instance by exp(-d² / median(d²))."
        )
    if not isinstance(kernel, Radial) and np.linalg.eigvalsh(values)[0] < -1e-4 * size:
        return (
            f"{subject} is not positive semi-definite, so its MMD² can reach 0 while the "
            "prototypes still miss the data. Try kernel='rbf'."
        )
    if (fault := _bandwidth_fault(values, few)) is None:
        return None
    remedy = "Try kernel='rbf', which sets its bandwidth from the data."
    if isinstance(kernel, Radial):
        remedy = f"Try gamma={type(kernel)().resolve(sample).gamma:.3g}, from the median distance."
    return f"{subject} is {fault}, so the picks mean little. {remedy}"


def _bandwidth_fault(values: Floats, rows: Matrix) -> str | None:
    different, own = squared_distances(rows, rows) > 0, values.diagonal()
    if len(values) < 3 or not different.any() or (own <= 0).any():
        return None
    likeness = np.where(different, np.abs(values) / np.sqrt(np.outer(own, own)), 0)
    if np.median(likeness.max(axis=1)) < 0.01:
        return "too narrow: every row resembles only itself"
    return "too wide: all rows look alike" if values[different].mean() > 0.99 * own.mean() else None
