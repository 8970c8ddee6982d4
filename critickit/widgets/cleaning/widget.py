"""The cleaning view on its own, for a ``Cleaning`` or for a table."""

from functools import partial
from typing import Any

from critickit.arguments import listed
from critickit.auditing.cleaning import Cleaning
from critickit.auditing.worklist import Worklist
from critickit.report import silenced
from critickit.selection.options import SelectionOptions
from critickit.steps import snapshot
from critickit.widgets.base import Widget
from critickit.widgets.cleaning.evidence import Previews, previewed
from critickit.widgets.cleaning.page import opening, page
from critickit.widgets.cleaning.view import CleaningView
from critickit.widgets.packets import Screen
from critickit.widgets.page import Page, Replay
from critickit.widgets.parts.previewer import Previewer
from critickit.widgets.parts.step_controls import STOPPED
from critickit.widgets.traits import Marks, mirror


class CleaningWidget(Widget):
    """Work down what is wrong in a table: see the evidence, and accept, reject or edit each fix.

    Parameters
    ----------
    cleaning_or_data
        A ``Cleaning``, or data from which to make one with ``options``.

    Attributes
    ----------
    step : int
        The cleaning's cursor.

    Examples
    --------
    >>> widget = CleaningWidget({"town": ["Leedss"] + ["Leeds", "Bristol"] * 150})
    >>> widget.cleaning.accept()
    >>> widget.cleaning.table.town[0]
    'Leeds'
    """

    step = mirror(
        lambda self: self.cleaning.step,
        lambda self, step: self.cleaning.goto(step),
        help="The cursor.",
    )

    _stopped = STOPPED

    def __init__(self, cleaning_or_data: Any, **options: Any) -> None:
        if not isinstance(cleaning_or_data, Cleaning):
            self._model = Cleaning(cleaning_or_data, **options)
        elif options:
            raise TypeError(f"{listed(options)} cannot be passed beside a Cleaning.")
        else:
            self._model = cleaning_or_data
        work = snapshot(self._model).worklist
        marks = Marks(len(work.index))
        self._view = CleaningView(self._model, marks, _previews(work))
        super().__init__("cleaning", marks, self._view.parts, self._model)
        self._closers.append(self._view.close)

    @property
    def cleaning(self) -> Cleaning:
        """The model, with its ``table`` and ``changes``. A change on either side shows at once."""
        return self._model

    def __repr__(self) -> str:
        return repr(self._model).replace("Cleaning", "CleaningWidget", 1)

    def _draw(self) -> Screen:
        return self._view.screen(snapshot(self._model))

    def _gist(self) -> list[str]:
        return opening(snapshot(self._model))

    def _page(self) -> Page:
        return page(snapshot(self._model))

    def _replay(self) -> Replay:
        now = snapshot(self._model)
        return Replay(lambda step: self._view.screen(now.at(step)), len(now.steps), now.cursor)


def _previews(work: Worklist) -> Previews:
    """Images and series were judged as whole rows, and are shown as a selection shows them."""
    if work.audit.audited.features or work.has_records or work.walled:
        return lambda _: None
    with silenced():
        options = SelectionOptions(missing="keep", scale=None)
        features = options.prepare(work.table.mended({}, []))
    return partial(previewed, Previewer(features, "auto", None), features.index)
