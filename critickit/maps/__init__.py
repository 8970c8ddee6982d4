"""The built-in projections, which place the rows in a plane."""
