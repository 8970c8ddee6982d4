"""The steps that ``explore`` takes: prototypes, a tuned bandwidth, swaps and criticisms."""

from critickit.arguments import counted
from critickit.core.arrays import Matrix
from critickit.core.blocks import block_rows, row_keys
from critickit.report import silenced
from critickit.selection.selection import Selection
from critickit.selection.snapshot import Snapshot
from critickit.steps import changes, snapshot

_NO_MORE = "the data has no more different rows."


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
    if now.kernel.gamma is None:
        sel._note(f"Skipped tuning, since the kernel {now.kernel.title!r} has no gamma.")
    elif not now.kernel.automatic:
        sel._note("Skipped tuning, since the kernel's gamma was given.")
    else:
        sel.tune()
    sel.refine()


def _add_criticisms(sel: Selection, wanted: int) -> None:
    now, cause = snapshot(sel), "they need a prototype to criticise."
    if now.state.prototypes:
        sel.add_criticisms(min(wanted, now.free), side="far")
        cause = _NO_MORE
    if (count := len(snapshot(sel).state.criticisms)) < wanted:
        sel._note(f"Added {count} of {counted(wanted, 'criticism')}: {cause}")


def _distinct_rows(values: Matrix, most: int) -> int:
    """Count the distinct rows, up to ``most``. The first block usually holds enough."""
    count = int(row_keys(values[: block_rows(values)]).max()) + 1
    return most if count >= most else min(int(row_keys(values).max()) + 1, most)
