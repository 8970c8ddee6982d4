"""The cleaning view on its own, for a ``Cleaning`` or for a table."""

from functools import partial
from typing import Any

from critickit.auditing.cleaning import Cleaning
from critickit.auditing.repairs import Snapshot
from critickit.auditing.worklist import Worklist
from critickit.report import silenced
from critickit.selection.options import SelectionOptions
from critickit.widgets.cleaning.evidence import Previews, previewed
from critickit.widgets.cleaning.page import opening, page
from critickit.widgets.cleaning.view import CleaningView
from critickit.widgets.packets import Screen
from critickit.widgets.page import Page
from critickit.widgets.parts.previewer import Previewer
from critickit.widgets.parts.stepping import SteppingWidget, model_from
from critickit.widgets.traits import Marks


class CleaningWidget(SteppingWidget[Snapshot]):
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

    _model: Cleaning

    def __init__(self, cleaning_or_data: Any, **options: Any) -> None:
        self._model = model_from(Cleaning, cleaning_or_data, options)
        work = self._now.worklist
        marks = Marks(len(work.index))
        self._view = CleaningView(self._model, marks, _previews(work))
        super().__init__("cleaning", marks, self._view.parts)
        self._closers.append(self._view.close)

    @property
    def cleaning(self) -> Cleaning:
        """The model, with its ``table`` and ``changes``. A change on either side shows at once."""
        return self._model

    def _screen(self, now: Snapshot) -> Screen:
        return self._view.screen(now)

    def _gist(self) -> list[str]:
        return opening(self._now)

    def _page(self) -> Page:
        return page(self._now)


def _previews(work: Worklist) -> Previews:
    """Previews for images and series, which are audited as whole rows. Other data has none."""
    if work.audit.audited.features or work.has_records or work.walled:
        return lambda _: None
    with silenced():
        options = SelectionOptions(missing="keep", scale=None)
        features = options.prepare(work.table.mended({}, []))
    return partial(previewed, Previewer(features, "auto", None), features.index)
