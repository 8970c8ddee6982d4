"""Altair charts of results, usable without a widget."""

from critickit.charts.information import lag_scan, mi_heatmap
from critickit.charts.steps import mmd_curve

__all__ = ["lag_scan", "mi_heatmap", "mmd_curve"]
