from collections import defaultdict

import pytest
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell, IPyNbFile
from xdist.scheduler import LoadScopeScheduling

from tests.tutorials import exercises


def pytest_collectstart(collector):
    """A chart's spec holds unrounded numbers, so the tutorials are saved and checked without it."""
    if isinstance(collector, IPyNbFile):
        collector.skip_compare += ("application/vnd.vegalite.v5+json",)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Each "Try it" runs after its tutorial's last cell, in the same kernel, as a reader's does."""
    report = yield
    if isinstance(collector, IPyNbFile) and report.passed:
        for number, code in enumerate(exercises(collector.nb), 1):
            item = IPyNbCell.from_parent(
                collector,
                name=f"Try it {number}",
                cell_num=len(report.result),
                cell=new_code_cell(code),
                options=defaultdict(bool),
            )
            report.result.append(item)
    return report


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


class BrowserTestsTogether(LoadScopeScheduling):
    """One worker runs them all, so that only one has to start JupyterLab and warm its kernel."""

    def _split_scope(self, nodeid):
        return "browser" if nodeid.startswith("tests/browser/") else super()._split_scope(nodeid)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    return BrowserTestsTogether(config, log) if config.getvalue("dist") == "loadscope" else None
