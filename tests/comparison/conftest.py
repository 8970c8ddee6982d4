import pytest

from critickit.comparison import comparison, pairs


@pytest.fixture
def small_kernel(monkeypatch):
    """The kernel's rows take most of a comparison's time, and play no part in a column's test."""
    monkeypatch.setattr(pairs, "FEWEST_ROWS", 2)
    monkeypatch.setattr(comparison, "MOST_KERNEL_ROWS", 600)
