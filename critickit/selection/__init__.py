"""MMD-critic with a history: steps, their results as xarray objects, and saved files."""
