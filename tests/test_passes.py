import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from types import SimpleNamespace

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from critickit.core import blas, parallel, progress
from tests.selection.helpers import normals, summary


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
    first, second = (parallel.run(blas_threads, [1], "Pass") for _ in range(2))
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        assert one.submit(next, first).result() == other.submit(next, second).result() == {1}
        one.submit(first.close).result()
        assert blas_threads() == {1}
        other.submit(second.close).result()
        assert blas_threads() == {3}


def test_a_limit_that_is_kept_by_thread_reaches_the_workers(monkeypatch):
    class PerThread(threading.local):
        threads = 8

        @contextmanager
        def limit(self, limits):
            before, self.threads = self.threads, limits
            yield
            self.threads = before

    library = PerThread()
    monkeypatch.setattr(blas, "_libraries", lambda: library)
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
def bars(monkeypatch):
    drawn = []

    def bar(desc, total, initial, leave):
        quiet = dict.fromkeys(("reset", "update", "close"), lambda *_: None)
        drawn.append(SimpleNamespace(desc=desc, n=initial, **quiet))
        return drawn[-1]

    monkeypatch.setattr("tqdm.auto.tqdm", bar)
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    return drawn


def test_a_job_draws_one_bar_unless_bars_are_switched_off(clock, bars, monkeypatch):
    short_sweeps(clock)
    assert [each.desc for each in bars] == ["Sweep 3"]
    monkeypatch.setenv("TQDM_DISABLE", "1")
    short_sweeps(clock)
    assert len(bars) == 1


def test_only_a_long_pass_shows_a_bar(clock, bars, monkeypatch):
    summary(normals(5000, 2))
    assert bars == []
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    summary(normals(5000, 2))
    assert {"Kernel mean", "Prototypes", "Criticisms"} <= {each.desc for each in bars}
