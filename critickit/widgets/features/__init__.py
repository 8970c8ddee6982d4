"""The widget of a feature selection."""

from critickit.widgets.features.widget import FeatureWidget

__all__ = ["FeatureWidget"]
