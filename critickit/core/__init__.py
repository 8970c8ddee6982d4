"""The mathematics, on plain arrays. docs/methods.md uses the same symbols."""
