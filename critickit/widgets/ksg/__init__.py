"""The KSG panel. js/src/ksg draws what these modules work out."""

from critickit.widgets.ksg.panel import KSGPanel

__all__ = ["KSGPanel"]
