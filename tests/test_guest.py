"""critickit shares a process with the user's own code, and must leave no trace in it."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from IPython.core.events import EventManager, available_events
from threadpoolctl import threadpool_limits

import critickit as ck
from critickit.core import parallel
from critickit.widgets import requests
from tests.test_passes import blas_threads, three_blas_threads  # noqa: F401
from tests.widgets.browser import Browser
from tests.widgets.counter import Counter

X = np.random.default_rng(0).normal(size=(50, 3))


class SlowPass:
    """A pass that lasts until it is told to end."""

    def __init__(self):
        self.begun, self.end, self.ended = (threading.Event() for _ in range(3))

    def __call__(self):
        parallel.run(lambda _: self.begun.set() or self.end.wait(60), range(2), "Pass")
        self.ended.set()

    def outlasted_by_kmeans(self):
        """It ends inside a limit such as scikit-learn's, which restores what it saw on entry."""
        with threadpool_limits(1, "blas"):
            self.end.set()
            assert self.ended.wait(60)


@pytest.mark.usefixtures("three_blas_threads")
def test_a_background_job_leaves_blas_as_it_is():
    widget, work = Counter(), SlowPass()
    widget._background.start((work() for _ in range(1)), print, label="Auditing")
    assert work.begun.wait(60)
    during = blas_threads()
    work.outlasted_by_kmeans()
    widget._background.wait()
    assert (during, blas_threads()) == ({3}, {3})


@pytest.mark.usefixtures("three_blas_threads")
def test_a_gesture_limits_blas_only_while_no_cell_runs(monkeypatch):
    shell = SimpleNamespace(events=EventManager(None, available_events))
    monkeypatch.setattr(sys.modules["IPython"], "get_ipython", lambda: shell)
    monkeypatch.setattr(requests, "_kernel", cache(requests._Kernel))
    widget, work = Counter(), SlowPass()
    widget._on_work = work
    shell.events.trigger("post_execute")
    with ThreadPoolExecutor(1, "subshell") as subshell:
        subshell.submit(widget._receive, {"id": "1", "type": "work", "args": {}})
    assert work.begun.wait(60)
    for event, threads in [("pre", 3), ("post", 1), ("pre", 3)]:
        shell.events.trigger(f"{event}_execute")
        assert blas_threads() == {threads}
    work.outlasted_by_kmeans()
    assert blas_threads() == {3}


@pytest.mark.parametrize("threads", ["1", "5"])
def test_everything_works_where_no_thread_can_start(monkeypatch, threads):
    def refuse(_thread):
        raise RuntimeError("can't start new thread")

    def results():
        sel = ck.Selection(np.tile(X, (60, 1)) + np.arange(3000)[:, None] / 3000)
        sel.add_prototypes(3)
        many = np.random.default_rng(0).normal(size=(2, 30_000))
        return sel.witness.values.tolist(), ck.mutual_information(*many).mi.item()

    expected = results()
    monkeypatch.setenv("CRITICKIT_THREADS", threads)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    monkeypatch.setattr(parallel, "_pool", cache(parallel._pool.__wrapped__))
    assert results() == expected

    browser = Browser(ck.explore(X, prototypes=2))
    browser.ask("add_prototypes", count=1)
    assert len(browser["prototypes"]) == 3
    assert browser["_map_menu"]["chosen"] == "pca"
    counter = Counter()
    counter._background.start([1, 2], counter._on_set, label="Counting")
    assert (counter.count, counter._background.running) == (2, False)
