"""Where a model fails: slices of the data with a high loss."""
