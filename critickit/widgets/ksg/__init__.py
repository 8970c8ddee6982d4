"""The KSG panel. js/src/ksg draws what these modules send."""

from critickit.widgets.ksg.panel import KSGPanel

__all__ = ["KSGPanel"]
