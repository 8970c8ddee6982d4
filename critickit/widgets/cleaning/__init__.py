"""The widget that cleans a table, and the part of it that ``explore`` shows too."""

from critickit.widgets.cleaning.widget import CleaningWidget

__all__ = ["CleaningWidget"]
