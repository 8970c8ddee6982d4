"""The mathematics, on plain arrays. The pages in docs/methods use the same symbols."""
