"""One line from any table to a screen that shows what is in it."""

from contextlib import suppress
from typing import Any

import numpy as np

from critickit.arguments import counted, whole_number
from critickit.core.arrays import Matrix
from critickit.core.blocks import block_rows, row_keys, take
from critickit.core.parallel import slices
from critickit.data.reading import read
from critickit.report import silenced, warn
from critickit.selection.moves import MOST_CRITICISMS, MOST_PROTOTYPES
from critickit.selection.selection import Selection
from critickit.selection.snapshot import Snapshot
from critickit.steps import changes, snapshot
from critickit.widgets.parts.display import TSNE
from critickit.widgets.selection.widget import SelectionWidget

_NO_MORE = "the data has no more different rows."


def explore(
    data: Any, *, prototypes: int = 12, criticisms: int = 6, **options: Any
) -> SelectionWidget:
    """A widget that shows what is in the data: its main groups, its rare kinds, and a map.

    It adds prototypes, tunes and refines them, and adds criticisms with ``side="far"``. Each is an
    ordinary step, and one that does not apply is skipped or shortened, with a note. After an
    interrupt the widget is returned at its last finished step.

    Parameters
    ----------
    data
        Whatever ``SelectionWidget`` takes.
    prototypes, criticisms
        How many to show.
    **options
        As for ``SelectionWidget``, but with the defaults ``missing="keep"``, ``text="keep"``,
        ``ordinal=True`` and ``projection="tsne"``.

    Examples
    --------
    >>> widget = explore([0.0, 0.1, 0.2, 5.0, 5.1, 5.2, 9.0], prototypes=2, criticisms=1)
    >>> widget.selection.history.action.values.tolist()
    ['prototype', 'prototype', 'kernel', 'refine', 'criticism']
    """
    wanted = (
        whole_number("prototypes", prototypes, 0, MOST_PROTOTYPES),
        whole_number("criticisms", criticisms, 0, MOST_CRITICISMS),
    )
    # t-SNE starts last, so that its sample holds the picks. All else is checked before the work.
    asked = options.get("projection", TSNE)
    late = TSNE if isinstance(asked, str) and asked == TSNE else None
    defaults = {} if isinstance(data, Selection) else _reading(data, options)
    widget = SelectionWidget(data, **defaults | options | ({"projection": "pca"} if late else {}))
    known = {doubt.text for doubt in snapshot(widget.selection).doubts}

    def work() -> None:
        try:
            with silenced():  # a doubt that a later step settles is no news
                _take_steps(widget.selection, *wanted)
        except KeyboardInterrupt:
            _note(widget.selection, f"Was interrupted after step {widget.selection.step}.")
        widget._introduce(late)

    with suppress(KeyboardInterrupt):  # in the drawing, which is then done again
        widget._apply(work)
    for doubt in snapshot(widget.selection).doubts:
        if doubt.text not in known:
            warn(doubt)
    return widget


def _reading(data: Any, options: dict[str, Any]) -> dict[str, Any]:
    """The defaults. Where text is dropped, an ``ordinal=True`` that ranks nothing is warned of."""
    ordinal = True
    if options.get("text") == "drop":
        table = read(data, {"labels": options.get("labels")}, options.get("features"))
        ordinal = table.array is None and any(column.order for column in table.columns)
    return {"missing": "keep", "text": "keep", "ordinal": ordinal}


@changes
def _take_steps(sel: Selection, prototypes: int, criticisms: int) -> None:
    now = snapshot(sel)
    most = _different_rows(now.features.values, prototypes)
    sel.add_prototypes(min(max(most - len(now.state.prototypes), 0), now.free))
    if added := len(snapshot(sel).state.prototypes):
        _improve(sel)
        now = snapshot(sel)
        sel.add_criticisms(
            min(max(criticisms - len(now.state.criticisms), 0), now.free), side="far"
        )

    if added < prototypes:
        _note(sel, f"Added {added} of {counted(prototypes, 'prototype')}: {_NO_MORE}")
    if (found := len(snapshot(sel).state.criticisms)) < criticisms:
        cause = _NO_MORE if added else "they need a prototype to criticise."
        _note(sel, f"Added {found} of {counted(criticisms, 'criticism')}: {cause}")


def _different_rows(values: Matrix, most: int) -> int:
    """How many there are, up to ``most``. It seldom reads more than the first block."""
    seen: set[bytes] = set()
    for rows in slices(values.shape[0], block_rows(values)):
        seen.update(row_keys(take(values, np.r_[rows])))
        if len(seen) >= most:
            return most
    return len(seen)


def _improve(sel: Selection) -> None:
    if obstacle := _against_tuning(snapshot(sel)):
        _note(sel, f"Skipped tuning, since {obstacle}.")
    else:
        sel.tune()
    sel.refine()


def _against_tuning(now: Snapshot) -> str | None:
    if not now.tunable:
        return f"the kernel {now.kernel.title!r} has no gamma"
    return None if now.kernel.automatic else "the kernel's gamma was given"


def _note(sel: Selection, text: str) -> None:
    snapshot(sel).features.report.note(text)
