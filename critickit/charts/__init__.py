"""Altair charts of results, usable without a widget."""

__all__: list[str] = []
