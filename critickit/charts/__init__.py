"""Altair charts of results, usable without a widget."""

from critickit.charts.curve import mmd_curve
from critickit.charts.heatmap import mi_heatmap

__all__ = ["mi_heatmap", "mmd_curve"]
