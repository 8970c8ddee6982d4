"""Thin anywidget adapters: gestures become calls, and state becomes traits."""
