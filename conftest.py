import pytest


def pytest_collectstart(collector):
    """A chart's spec holds unrounded numbers, so the tutorials are saved and checked without it."""
    if hasattr(collector, "skip_compare"):  # nbval's collectors
        collector.skip_compare += ("application/vnd.vegalite.v5+json",)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """nbval starts its kernels here. A progress bar would put timing into their outputs."""
    with pytest.MonkeyPatch.context() as patch:
        if item.path.suffix == ".ipynb":
            patch.setenv("TQDM_DISABLE", "1")
        return (yield)


def pytest_collection_modifyitems(items):
    """The slow files go first, so that the quick ones even out the workers at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("browser", "notebooks"))
