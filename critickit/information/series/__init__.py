"""Estimates on rows that are related: lags, memory, seasons, trends and groups."""
