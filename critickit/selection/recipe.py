"""The steps that ``explore`` takes: prototypes, a tuned bandwidth, swaps and criticisms."""

from dataclasses import asdict
from typing import Any

import numpy as np

from critickit.arguments import counted
from critickit.core.arrays import Matrix
from critickit.core.blocks import block_rows, row_keys
from critickit.core.criticisms import Rule
from critickit.data.frames import stated_rows
from critickit.report import silenced
from critickit.selection.selection import Selection
from critickit.selection.snapshot import Snapshot
from critickit.steps import changes, snapshot

#: Above so many rows the kernel mean is taken against a sample, and the groups are about as tight.
MOST_EXACT_ROWS = 20_000
#: The sample's budget in row pairs, the bounds on its size, and its least size per prototype.
SAMPLE_PAIRS, SAMPLE_ROWS, ROWS_PER_PROTOTYPE = 3e8, (1000, 4000), 80
_NO_MORE = "the data has no more different rows."


def defaults(data: Any, target: Any, prototypes: int) -> dict[str, Any]:
    """The default options for ``explore``: a subsample, where the data is large."""
    rows = stated_rows(data)
    if target is not None or not isinstance(rows, int) or rows <= MOST_EXACT_ROWS:
        return {}
    affordable = int(np.clip(round(SAMPLE_PAIRS / rows, -2), *SAMPLE_ROWS))
    sample = max(affordable, ROWS_PER_PROTOTYPE * prototypes)
    return {"subsample": sample} if rows > 2 * sample else {}


def is_fresh(now: Snapshot) -> bool:
    """Whether the recipe would neither change someone's picks nor drop an undone step."""
    return now.cursor == len(now.steps) and not now.has_picks


@changes
def follow(sel: Selection, prototypes: int, criticisms: int) -> None:
    """Take the steps. One that does not apply is skipped or shortened, with a note."""
    try:
        with silenced():  # a later step may settle an earlier one's doubt
            _add_prototypes(sel, prototypes)
            _add_criticisms(sel, criticisms)
    except KeyboardInterrupt:
        sel._note(f"Was interrupted after step {sel.step}.")


def _add_prototypes(sel: Selection, wanted: int) -> None:
    now = snapshot(sel)
    count = min(_distinct_rows(now.features.values, wanted), now.free)
    sel.add_prototypes(count)
    if count < wanted:
        sel._note(f"Added {count} of {counted(wanted, 'prototype')}: {_NO_MORE}")
    if not count:
        return
    if now.target:
        sel._note("Skipped tuning, which would tighten the groups but worsen the balance.")
    elif now.kernel.gamma is None:
        sel._note(f"Skipped tuning, since the kernel {now.kernel.title!r} has no gamma.")
    elif not now.kernel.automatic:
        sel._note("Skipped tuning, since the kernel's gamma was given.")
    else:
        sel._tune()
    sel.refine()


def _add_criticisms(sel: Selection, wanted: int) -> None:
    now, cause = snapshot(sel), "they need a prototype to criticise."
    if now.state.prototypes:
        cause = _NO_MORE
        for _ in range(min(wanted, now.free)):
            rule = _next_rule(snapshot(sel))
            if rule.far and now.target and now.from_landmarks:  # it would compare all pairs
                cause = "no other row of the pool is under-represented."
                break
            sel.add_criticisms(1, **asdict(rule))
    if (count := len(snapshot(sel).state.criticisms)) < wanted:
        sel._note(f"Added {count} of {counted(wanted, 'criticism')}: {cause}")


def _next_rule(now: Snapshot) -> Rule:
    """Choose far criticisms or, against a target, under-represented rows while there are any.

    There are none where the picks' chief lack is a part of the target that the pool lacks too.
    """
    if now.target and not now.rule.far:
        row = now.ranking(now.rule).winner()
        if row is not None and now.witness[row] > 0:
            return now.rule
    return Rule("far")


def _distinct_rows(values: Matrix, most: int) -> int:
    """Count the distinct rows, up to ``most``. The first block usually holds enough."""
    count = int(row_keys(values[: block_rows(values)]).max()) + 1
    return most if count >= most else min(int(row_keys(values).max()) + 1, most)
