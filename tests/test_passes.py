import os
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import ContextVar, copy_context
from functools import partial
from types import SimpleNamespace

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from critickit.core import blas, parallel, progress
from tests.selection.helpers import normals, summary
from tests.widgets.interrupts import interrupted


def blas_threads(_task=None):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.fixture
def three_blas_threads():
    with ThreadPoolExecutor(1) as other:  # whichever thread sets a limit owns it until it ends
        limit = other.submit(threadpool_limits, 3, "blas").result()
    yield
    with ThreadPoolExecutor(1) as other:
        other.submit(limit.restore_original_limits).result()


def test_overlapping_passes_hold_blas_to_one_thread_and_then_let_go(three_blas_threads):
    begun, ends = threading.Barrier(3, timeout=60), [threading.Event(), threading.Event()]

    def work(end):
        begun.wait()
        end.wait(60)
        return blas_threads()

    with ThreadPoolExecutor(2) as callers:
        passes = [callers.submit(parallel.run, work, [end], "Pass") for end in ends]
        begun.wait()
        for end, each, afterwards in zip(ends, passes, ({1}, {3}), strict=True):
            end.set()
            assert each.result() == [{1}]
            assert blas_threads() == afterwards


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_pass_that_is_interrupted_at_any_call_lets_go(three_blas_threads, monkeypatch, threads):
    monkeypatch.setenv("CRITICKIT_THREADS", threads)
    libraries = blas._process_wide()
    for _ in interrupted(lambda: None, lambda _: parallel.run(abs, [1, 2], "Pass")):
        wait_for_workers()
        assert {each["num_threads"] for each in libraries.info()} == {3}


def wait_for_workers():
    both = threading.Barrier(2, timeout=60)
    list(parallel._pool(2, os.getpid()).map(lambda _: both.wait(), range(2)))


def test_a_pass_that_a_traceback_keeps_alive_holds_nothing(three_blas_threads):
    def keep(_result):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as kept:  # as a notebook keeps its last error
        parallel.stream(abs, range(20), "Pass", keep)
    assert kept.traceback
    assert blas_threads() == {3}


def test_the_users_own_limit_still_works_after_a_pass():
    parallel.run(abs, [1, 2], "Pass")
    with threadpool_limits(5, "blas"):
        assert blas_threads() == {5}


def test_a_limit_that_is_kept_by_thread_reaches_the_workers(monkeypatch):
    class PerThread(threading.local):
        threads = 8

        def limit(self, limits=None):
            restore = partial(setattr, self, "threads", self.threads)
            self.threads = limits or self.threads
            return SimpleNamespace(restore_original_limits=restore)

    library = PerThread()
    monkeypatch.setattr(blas, "_openmp", lambda: library)
    monkeypatch.setenv("CRITICKIT_THREADS", "2")
    assert set(parallel.run(lambda _task: library.threads, range(6), "Pass")) == {1}
    assert library.threads == 8


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def short_sweeps(clock):
    with progress.job():
        for sweep in range(4):
            for _ in progress.track(range(2), f"Sweep {sweep}", 2):
                for _ in progress.track(range(2), "Column", 2):
                    clock.now += 0.11


def test_a_job_of_short_passes_reports_the_outermost(clock):
    heard, context = [], copy_context()
    context.run(progress.listener.set, lambda *report: heard.append(report))
    context.run(short_sweeps, clock)
    assert heard == [("Sweep 2", 0.5), ("Sweep 2", 1), ("Sweep 3", 0.5), ("Sweep 3", 1)]


@pytest.fixture
def cell(monkeypatch):
    """The outputs of a notebook's cell: for each, all that it has shown."""
    outputs = {}

    def publish(data, transient, update):
        assert update == (transient["display_id"] in outputs)
        outputs.setdefault(transient["display_id"], []).append(data["text/plain"])

    shell = SimpleNamespace(kernel=object(), display_pub=SimpleNamespace(publish=publish))
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    return outputs.values()


def test_a_job_draws_one_bar_and_empties_it_unless_bars_are_switched_off(clock, cell, monkeypatch):
    short_sweeps(clock)
    assert list(cell) == [["Sweep 2: 50%, 0:00 left", "Sweep 3: 50%, 0:00 left", ""]]
    monkeypatch.setenv("TQDM_DISABLE", "1")
    short_sweeps(clock)
    assert len(cell) == 1


@pytest.mark.parametrize("error", [None, KeyboardInterrupt, ValueError])
def test_a_pass_that_ends_early_leaves_nothing(clock, cell, error):
    def work():
        for done in progress.track(range(100), "Pass", 100):
            if done == 2 and error:
                raise error
            if done == 2:
                break
            clock.now += 2

    with pytest.raises(error) if error else nullcontext():
        work()
    assert list(cell) == [["Pass: 1%, 3:18 left", "Pass: 2%, 3:16 left", ""]]


def test_a_terminal_gets_a_line_that_is_wiped(clock, capsys, monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    short_sweeps(clock)
    assert re.search(r"\| Sweep 3: 50%, 0:00 left *\r +\r$", capsys.readouterr().err)


def test_only_a_long_pass_shows_a_bar(clock, cell, monkeypatch):
    summary(normals(5000, 2))
    assert not cell
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_DRAWINGS", 0)
    summary(normals(5000, 2))
    labels = {text.partition(":")[0] for shown in cell for text in shown[:-1]}
    assert {"Kernel mean", "Prototypes", "Criticisms"} <= labels


def test_workers_have_the_callers_context_and_draw_no_bars(clock, cell, monkeypatch):
    def work(_task):
        for _ in progress.track(range(3), "Inner", 3):
            clock.now += 2
        return setting.get()

    setting = ContextVar("setting")
    setting.set("the caller's")
    monkeypatch.setenv("CRITICKIT_THREADS", "2")
    assert parallel.run(work, range(3), "Outer") == ["the caller's"] * 3
    assert [shown[0][:5] for shown in cell] == ["Outer"]
