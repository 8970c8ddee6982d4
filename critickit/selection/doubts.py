"""What a reader of one state's results should know, beyond the reading of the data."""

import numpy as np

from critickit.arguments import counted, listed
from critickit.core.arrays import Ints
from critickit.core.blocks import take
from critickit.core.evaluation import evaluate
from critickit.core.prototypes import Coverage
from critickit.report import Doubt
from critickit.selection.engine import Engine
from critickit.selection.history import State
from critickit.selection.kernel_checks import check_kernel
from critickit.selection.kernel_choice import KernelChoice

NOISY_WITNESS = 5
#: Two rows are wholly unalike where k(x, y) is under this share of √(k(x, x) k(y, y)).
UNALIKE = 1e-4
MOST_COMPARED = 200


def doubts(engine: Engine, state: State) -> list[Doubt]:
    noise = noise_doubt(engine, state) if state.criticisms else None
    return [
        *filter(None, [kernel_doubt(engine, state.kernel), noise]),
        *share_doubts(engine, state),
    ]


def kernel_doubt(engine: Engine, kernel: KernelChoice) -> Doubt | None:
    """Refuses a kernel that is no similarity at all."""
    return engine.once(_check_kernel, kernel)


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
    if not kernel_doubt(engine, state.kernel) and (rows := _strangers(engine, coverage)).size:
        text = (
            "Most rows resemble no prototype at all, so the shares mean nothing. Add prototypes, "
            "or use a wider kernel or denser features, such as embeddings."
        )
        found.append(Doubt("no resemblance", text, index.positions[rows]))
    return found


def _check_kernel(engine: Engine, kernel: KernelChoice) -> Doubt | None:
    text = check_kernel(kernel, engine.probe)
    return Doubt("kernel", text) if text else None


def _strangers(engine: Engine, coverage: Coverage) -> Ints:
    """The rows that resemble no prototype, if they are most of the data."""
    gram, prototypes = coverage.gram, coverage.rows
    limits = UNALIKE * np.sqrt(np.abs(gram.diagonal * gram.diagonal[prototypes].max()))
    unalike = np.abs(coverage.similarity) <= limits
    rows, share = np.flatnonzero(unalike), engine.data.mean(unalike.astype(float))
    if share > 0.5:
        # A sum is also small where its terms cancel, or where classes differ: look at the terms.
        few, values = rows[:: 1 + len(rows) // MOST_COMPARED], gram.rows.values
        likeness = np.abs(evaluate(gram.kernel, take(values, few), take(values, prototypes)))
        share *= float((likeness.max(axis=1) <= limits[few]).mean())
    return rows if share > 0.5 else rows[:0]
