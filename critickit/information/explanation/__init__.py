"""An estimate opened up: who was counted for each row, the formula, and both in words."""
