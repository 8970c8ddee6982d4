"""Explanations of an estimate: the rows counted for each row, the formula, and both in words."""
