"""What every check means by enough rows, a few, a majority and chance."""

#: Fewer values than this say nothing of what is usual.
FEWEST_VALUES = 10
#: Fewer cases than this may be a coincidence.
SEVERAL = 3
#: A fault in a larger share of the rows is systematic, and needs an explanation.
FEW = 0.01
#: A rule, such as a format or a dependency, may fail in this share of the rows.
RARE = 0.05
#: The share that makes a clear majority.
MAJORITY = 0.7
#: A rate differs sharply from another if by this factor.
SHARP = 10
#: The significance level: an event with a smaller probability is not put down to chance.
UNLIKELY = 0.01


def few(count: int) -> float:
    """The most rows, out of ``count``, in which a fault still counts as an exception."""
    return max(FEW * count, SEVERAL)
