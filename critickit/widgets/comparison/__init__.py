"""The comparison widget. js/src/comparison/protocol.ts declares what these modules send."""

from critickit.widgets.comparison.widget import ComparisonWidget

__all__ = ["ComparisonWidget"]
