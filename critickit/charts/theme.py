"""The colours of every widget and chart: quiet greys, with colour kept for meaning."""

from dataclasses import dataclass
from typing import Any

FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif'


@dataclass(frozen=True)
class Palette:
    """A theme's colours. Each single colour is also a CSS variable: ``ink`` is ``--ck-ink``."""

    paper: str
    panel: str
    line: str
    dot: str
    muted: str
    ink: str
    accent: str
    blue: str
    orange: str
    green: str
    purple: str
    warning: str
    danger: str
    diverging: tuple[str, ...]
    sequential: tuple[str, ...]
    classes: tuple[str, ...]


# Paul Tol's "muted" and "vibrant" colours, which colour-blind readers can tell apart, and
# more to make one for each of the twelve groups that `explore` opens with.
_CLASSES = (
    *("#0077bb", "#ee7733", "#009988", "#cc6677", "#33bbee"),
    *("#999933", "#aa4499", "#ddcc77", "#117733", "#8877dd"),
    *("#cc3311", "#88563a"),
)

PALETTES = {
    "light": Palette(
        paper="#ffffff",
        panel="#f5f6f8",
        line="#dde1e6",
        dot="#aab1bb",
        muted="#5c6570",
        ink="#1d2329",
        accent="#1f62c4",
        blue="#1f62c4",
        orange="#b34e00",
        green="#08785f",
        purple="#8540b5",
        warning="#855a00",
        danger="#b3261e",
        diverging=("#1a55ad", "#79a6dd", "#d5d8dc", "#eda264", "#b34700"),
        sequential=("#dcdfd6", "#8cc5ad", "#3b96a3", "#30589a", "#35195e"),
        classes=_CLASSES,
    ),
    "dark": Palette(
        paper="#15181c",
        panel="#20242a",
        line="#373d45",
        dot="#606975",
        muted="#a2abb6",
        ink="#e8ebef",
        accent="#7ab2ff",
        blue="#7ab2ff",
        orange="#ffa45c",
        green="#4fd1ae",
        purple="#cf9bf5",
        warning="#e8c05a",
        danger="#ff8f87",
        diverging=("#8cc0ff", "#4579bd", "#484e57", "#b96f33", "#ffb26e"),
        sequential=("#3b3f57", "#3a639b", "#2f9ca3", "#7fd08f", "#f2ee8a"),
        classes=_CLASSES,
    ),
}


def chart_config(palette: Palette) -> dict[str, Any]:
    """Keywords for ``chart.configure``, which leaves Altair's global settings alone."""
    text = {
        "labelColor": palette.muted,
        "labelFontSize": 11,
        "titleColor": palette.muted,
        "titleFontSize": 11,
        "titleFontWeight": "normal",
    }
    lines = {"domainColor": palette.line, "tickColor": palette.line, "gridColor": palette.line}
    return {
        "background": palette.paper,
        "font": FONT,
        "view": {"stroke": None},
        "axis": {**text, **lines, "gridOpacity": 0.5, "tickSize": 3},
        "legend": text,
        "title": {"color": palette.ink, "fontSize": 12, "fontWeight": 600, "anchor": "start"},
    }
