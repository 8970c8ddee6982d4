"""The selection widget. js/src/selection/protocol.ts declares what these modules send."""

from critickit.widgets.selection.exploring import explore
from critickit.widgets.selection.widget import SelectionWidget

__all__ = ["SelectionWidget", "explore"]
