"""Altair charts of results, usable without a widget."""

from critickit.charts.heatmap import mi_heatmap
from critickit.charts.lags import lag_scan
from critickit.charts.steps import mmd_curve

__all__ = ["lag_scan", "mi_heatmap", "mmd_curve"]
