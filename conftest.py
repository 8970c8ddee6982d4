def pytest_collectstart(collector):
    """A chart's spec holds unrounded numbers, so the tutorials are saved and checked without it."""
    if hasattr(collector, "skip_compare"):  # nbval's collectors
        collector.skip_compare += ("application/vnd.vegalite.v5+json",)
