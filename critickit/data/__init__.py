"""The user's data as float matrices with an index: the one place that knows tables."""
