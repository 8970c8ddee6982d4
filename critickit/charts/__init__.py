"""Altair charts of results, usable without a widget."""

from critickit.charts.curve import mmd_curve
from critickit.charts.heatmap import mi_heatmap
from critickit.charts.lags import lag_scan

__all__ = ["lag_scan", "mi_heatmap", "mmd_curve"]
