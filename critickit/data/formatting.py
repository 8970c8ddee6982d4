"""Values as people read them."""

from collections.abc import Hashable


def column_title(name: Hashable) -> str:
    """An array's columns have only numbers for names."""
    return f"column {name}" if isinstance(name, int) else str(name)


def number_text(value: float) -> str:
    """Whole numbers in full, so that years and counts stay as they are; others in short."""
    if abs(value) < 1e15 and (value == int(value) or abs(value) >= 1e4):
        return f"{value:.0f}"
    return f"{value:.4g}"


def texts_apart(pair: tuple[float, float], fewest_digits: int) -> list[str]:
    """Two different numbers, with as many digits as it takes to tell them apart."""
    for digits in range(fewest_digits, 13):
        texts = [
            f"{value:.0f}" if 10**digits <= abs(value) + 0.5 < 1e15 else f"{value + 0.0:.{digits}g}"
            for value in pair
        ]
        if texts[0] != texts[1]:
            break
    return texts


def percent(share: float) -> str:
    """Says 0% and 100% only where that is exact."""
    if 1e-12 < share < 0.005:
        return "under 1%"
    return "over 99%" if 1e-12 < 1 - share < 0.005 else f"{share:.0%}"
