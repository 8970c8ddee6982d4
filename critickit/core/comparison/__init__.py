"""Tests and the witness between two sets, as in docs/methods/comparison.md."""
