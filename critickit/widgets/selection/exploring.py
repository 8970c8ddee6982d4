"""One line from any table to a screen that shows what is in it."""

from contextlib import suppress
from typing import Any

from critickit.arguments import whole_number
from critickit.report import warn
from critickit.selection import recipe
from critickit.selection.moves import MOST_CRITICISMS, MOST_PROTOTYPES
from critickit.selection.selection import Selection
from critickit.steps import snapshot
from critickit.widgets.parts.display import TSNE
from critickit.widgets.selection.widget import SelectionWidget


def explore(
    data: Any, *, prototypes: int = 12, criticisms: int = 6, **options: Any
) -> SelectionWidget:
    """A widget that shows what is in the data: its main groups, its rare kinds, and a map.

    It adds prototypes, tunes and refines them, and adds criticisms with ``side="far"``. With a
    ``target`` it does not tune, and the criticisms are what the picks lack. Each is an ordinary
    step, and one that does not apply is skipped or shortened, with a note. After an interrupt the
    widget is returned at its last finished step.

    Parameters
    ----------
    data
        Whatever ``SelectionWidget`` takes. A ``Selection`` that has picks or undone steps is shown
        as it is.
    prototypes, criticisms
        How many to show.
    **options
        As for ``SelectionWidget``, but with the default ``projection="tsne"`` and, above 20,000
        rows, a ``subsample`` of 1,000 to 4,000.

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
    if not isinstance(data, Selection):
        options = recipe.defaults(data, options.get("target"), wanted[0]) | options
    widget = SelectionWidget(data, **options | ({"projection": "pca"} if late else {}))
    known = {doubt.text for doubt in snapshot(widget.selection).doubts}

    def work() -> None:
        if recipe.is_fresh(now := snapshot(widget.selection)):
            now.expect_jumps(False)  # few of these steps will be looked at again
            recipe.follow(widget.selection, *wanted)
            now.expect_jumps()
        widget._open_on_groups()
        if late:
            widget._map.on_projection(late)

    with suppress(KeyboardInterrupt):  # in the drawing, which is then done again
        widget._apply(work)
    for doubt in snapshot(widget.selection).doubts:
        if doubt.text not in known:
            warn(doubt)
    return widget
