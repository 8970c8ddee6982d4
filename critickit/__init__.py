"""Ask a data set six questions in Jupyter, and watch each answer being worked out."""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING

from critickit import kernels, plugins
from critickit.auditing.auditing import audit
from critickit.auditing.cleaning import Cleaning
from critickit.comparison.compare import compare
from critickit.features.selection import FeatureSelection
from critickit.information.entropy import entropy
from critickit.information.mutual import mutual_information, transfer_entropy
from critickit.information.pairwise import pairwise_mi
from critickit.report import DataWarning
from critickit.selection.selection import Selection
from critickit.slices.failures import failures

if TYPE_CHECKING:
    from critickit import charts
    from critickit.widgets.cleaning import CleaningWidget
    from critickit.widgets.comparison import ComparisonWidget
    from critickit.widgets.features import FeatureWidget
    from critickit.widgets.ksg import KSGPanel
    from critickit.widgets.selection import SelectionWidget, explore

__version__ = version("critickit")
__all__ = [
    "Cleaning",
    "CleaningWidget",
    "ComparisonWidget",
    "DataWarning",
    "FeatureSelection",
    "FeatureWidget",
    "KSGPanel",
    "Selection",
    "SelectionWidget",
    "audit",
    "charts",
    "compare",
    "entropy",
    "explore",
    "failures",
    "kernels",
    "mutual_information",
    "pairwise_mi",
    "plugins",
    "transfer_entropy",
]

_WIDGET_MODULES = {
    "CleaningWidget": "cleaning",
    "ComparisonWidget": "comparison",
    "FeatureWidget": "features",
    "KSGPanel": "ksg",
    "SelectionWidget": "selection",
    "explore": "selection",
}


def __getattr__(name: str) -> object:
    # Altair and the widget stack are slow to import, and scripts need neither.
    if name == "charts":
        return import_module("critickit.charts")
    if name in _WIDGET_MODULES:
        return getattr(import_module(f"critickit.widgets.{_WIDGET_MODULES[name]}"), name)
    raise AttributeError(f"module 'critickit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
