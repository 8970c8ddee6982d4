"""Steps, undoing them, and keeping them whole."""

import itertools
import pickle
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import critickit as ck
from critickit.selection import checkpoints
from critickit.steps import snapshot
from tests.selection.helpers import (
    assert_same_bits,
    normals,
    numbers,
    picks_of,
    positions,
    rbf,
    summary,
)

X = normals(40)
ROWS = st.integers(0, len(X) - 1)
RULES = st.fixed_dictionaries(
    {
        "side": st.sampled_from(["both", "under", "over"]),
        "regularizer": st.sampled_from(["logdet", "iterative", None]),
        "diversity": st.sampled_from([1.0, 0.01]),
    }
)
KERNELS = st.sampled_from([ck.kernels.RBF(gamma=0.5), "laplacian", "rbf", rbf])


def call(method, **options):
    return st.tuples(st.just(method), st.fixed_dictionaries(options))


ACTIONS = st.lists(
    st.one_of(
        call("add_prototypes", count=st.integers(1, 3)),
        st.tuples(st.just("add_criticisms"), RULES),
        call("pick", position=ROWS, role=st.sampled_from(["prototype", "criticism"])),
        call("pick", position=ROWS, instead=st.just(True)),
        call("exclude", position=ROWS),
        call("set_kernel", kernel=KERNELS),
        call("goto", step=st.integers(0, 12)),
        *map(call, ["refine", "undo", "redo"]),
    ),
    min_size=6,
    max_size=16,
)


def play(actions, read):
    """The selection, and what was first ``read`` at each step that is still in its history."""
    sel = summary(X, prototypes=2, criticisms=1)
    seen = {sel.step: read(sel)}
    for method, options in actions:
        before = sel.history
        try:
            getattr(sel, method)(**options)
        except ValueError:
            assert sel.history.identical(before)
            continue
        if method not in ("goto", "undo", "redo"):
            start = int((~before.undone).sum())
            seen = {step: found for step, found in seen.items() if step <= start}
        if sel.step not in seen:
            seen[sel.step] = read(sel)
    return sel, seen


@given(ACTIONS, st.randoms(use_true_random=False))
def test_going_back_restores_every_bit(actions, random):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checkpoints, "MOST_KEPT", 4)  # so that most visits have to replay
        sel, seen = play(actions, numbers)
    for step in random.sample(sorted(seen), len(seen)):
        sel.goto(step)
        assert_same_bits(numbers(sel), seen[step])
        picks = picks_of(sel)
        assert len(set(picks)) == len(picks)


@given(ACTIONS)
def test_the_code_and_the_saved_file_reproduce_the_state(actions):
    sel, _ = play(actions, snapshot)
    namespace = {"data": X, "kernel": rbf}
    exec(sel.to_code(), namespace)
    assert_same_bits(numbers(namespace["sel"]), numbers(sel))

    unregistered = any(step.state.kernel.function is rbf for step in sel._history.steps)
    with tempfile.TemporaryDirectory() as folder:
        sel.save(path := Path(folder) / "work.json")
        loaded = ck.Selection.load(path, X, kernel=rbf if unregistered else None)
    assert loaded.history.identical(sel.history)
    for each in (sel, loaded):
        each.goto(each.history.sizes["step"])
        each.add_prototypes(2)
    assert_same_bits(numbers(loaded), numbers(sel))


def test_a_new_step_drops_the_undone_ones():
    sel = summary(X)
    sel.goto(2)
    assert sel.history.undone.values.tolist() == [False] * 2 + [True] * 6
    sel.exclude(position=0)
    assert sel.history.action.values.tolist() == ["prototype", "prototype", "exclude"]
    sel.redo()
    assert sel.step == 3


def test_picking_a_criticism_promotes_it_and_makes_the_others_stale():
    sel = summary(X)
    first, *others = positions(sel.criticisms)
    assert not sel.criticisms.stale.any()
    sel.pick(first)
    assert positions(sel.prototypes)[-1] == first
    assert positions(sel.criticisms) == others
    assert sel.criticisms.stale.all()
    assert sel.inspect(sel.step).gain[first] == sel.history.gain[-1]


def test_picking_instead_replaces_the_latest_pick_and_can_be_undone():
    sel = summary(X)
    before, gains = picks_of(sel), sel.inspect(8).gain
    runner_up = int(np.argsort(-gains.values)[1])
    sel.pick(runner_up, instead=True)
    assert picks_of(sel) == [*before[:-1], runner_up]
    assert sel.criticisms.gain[-1] == gains[runner_up]
    sel.undo()
    assert picks_of(sel) == before


def test_an_excluded_row_is_never_picked_but_still_counts():
    sel = ck.Selection(X)
    mean, best = sel.peek().kernel_mean, int(sel.peek().gain.argmax("sample"))
    sel.exclude(best)
    sel.add_prototypes(len(X) - 1)
    assert best not in positions(sel.prototypes)
    np.testing.assert_array_equal(sel.peek().kernel_mean, mean)
    with pytest.raises(ValueError, match="excluded"):
        sel.pick(best)


def test_a_new_kernel_picks_anew_around_the_manual_picks():
    kernel = ck.kernels.RBF(gamma=1.5)
    changed, direct = ck.Selection(X), ck.Selection(X, kernel=kernel)
    for sel in (changed, direct):
        sel.pick(7)
        sel.add_prototypes(4)
        sel.add_criticisms(2, side="under")
    assert picks_of(changed) != picks_of(direct)
    changed.set_kernel(kernel)
    assert picks_of(changed) == picks_of(direct)
    assert changed.step == 8
    np.testing.assert_array_equal(changed.prototypes.gain, direct.prototypes.gain)


def test_a_function_is_called_anew_when_it_is_chosen_again():
    gamma = 0.1
    sel = summary(X, kernel=(kernel := lambda a, b: rbf(a, b, gamma)))
    gamma = 1.5
    sel.set_kernel(kernel)
    assert picks_of(sel) == picks_of(summary(X, kernel=ck.kernels.RBF(gamma=1.5)))


def test_observers_hear_of_each_change_until_stopped():
    sel, heard = ck.Selection(X), []
    stop = sel.observe(lambda changed: heard.append(changed.step))
    sel.add_prototypes(3)
    sel.undo()
    sel.goto(2)
    stop()
    sel.redo()
    assert heard == [3, 2]


def test_a_copy_goes_its_own_way():
    sel = summary(X)
    sel.observe(lambda _: pytest.fail("the copy kept the original's observer"))
    twin = pickle.loads(pickle.dumps(sel))
    assert_same_bits(numbers(twin), numbers(sel))
    twin.add_prototypes()
    assert (sel.step, twin.step) == (8, 9)


def test_results_are_the_callers_own_copies():
    sel = summary(X)
    expected = [each.copy(deep=True) for each in numbers(sel)]
    for table in (sel.peek(), sel.peek("criticism"), sel.assign()):
        for values in table.data_vars.values():
            values[:] = 0
    assert_same_bits(numbers(sel), expected)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda sel: sel.add_prototypes(-1), ValueError, "count"),
        (lambda sel: sel.add_prototypes(2.5), TypeError, "count"),
        (lambda sel: sel.add_prototypes(33), ValueError, "count=33 .* 32 rows"),
        (lambda sel: sel.add_criticisms(side="Under"), ValueError, "side.*mean 'under'"),
        (lambda sel: sel.add_criticisms(regulariser=None), TypeError, "mean 'regularizer'"),
        (lambda sel: sel.add_criticisms(diversity=-1), ValueError, "diversity"),
        (lambda sel: sel.goto(9), ValueError, "step .* 0 to 8"),
        (lambda sel: sel.inspect(0), ValueError, "step .* 1 to 8"),
        (lambda sel: sel.peek("critic"), ValueError, "role.*mean 'criticism'"),
        (lambda sel: sel.pick(), TypeError, "position="),
        (lambda sel: sel.pick(position=40), ValueError, "position"),
        (lambda sel: sel.pick("nobody"), ValueError, "sample 'nobody'"),
        (lambda sel: sel.pick(sel.prototypes.position[0]), ValueError, "prototype already"),
        (lambda sel: sel.pick(0, side="under"), TypeError, "side="),
        (lambda sel: sel.set_kernel("RBF"), ValueError, "kernel.*mean 'rbf'"),
        (lambda sel: sel.set_kernel(0.1), TypeError, "kernel"),
        (lambda sel: sel.set_kernel("precomputed"), ValueError, "new Selection"),
        (lambda sel: ck.kernels.RBF(gamma=0), ValueError, "gamma"),
    ],
)
def test_a_bad_argument_is_named_and_changes_nothing(call, error, words):
    sel = summary(X)
    before = sel.history
    with pytest.raises(error, match=words):
        call(sel)
    assert sel.history.identical(before)


@pytest.mark.parametrize("method", ["add_criticisms", "refine", "assign"])
def test_some_calls_need_a_prototype(method):
    sel = ck.Selection(X)
    with pytest.raises(ValueError, match="prototype"):
        getattr(sel, method)()
    assert sel.history.sizes["step"] == 0


@pytest.mark.parametrize("failure", [KeyboardInterrupt, RuntimeError])
def test_a_failure_at_any_call_of_the_kernel_loses_nothing(failure):
    def finish(sel, kernel):
        script = [*[sel.add_prototypes] * 3, *[sel.add_criticisms] * 2, sel.refine]
        script += [lambda: sel.set_kernel(kernel), lambda: sel.exclude(sel.prototypes.position[0])]
        if sel.step < 3:
            sel.add_prototypes(3 - sel.step)
        for step in script[sel.step :]:
            step()

    def failing_at(number):
        calls = itertools.count()

        def kernel(a, b):
            if next(calls) == number:
                raise failure
            return rbf(a, b)

        return kernel, calls

    kernel, calls = failing_at(None)
    whole = ck.Selection(X, kernel=kernel)
    at_start = next(calls) + 1
    finish(whole, kernel)
    stopped_at = set()
    for number in range(at_start - 1, next(calls) - 1):
        kernel, _ = failing_at(number)
        sel = ck.Selection(X, kernel=kernel)
        with suppress(failure):
            finish(sel, kernel)
        stopped_at.add(sel.step)
        assert sel.history.equals(whole.history.isel(step=slice(sel.step)))
        finish(sel, kernel)
        assert_same_bits(numbers(sel), numbers(whole))
    assert stopped_at == set(range(8)) - {3}  # the first criticism needs no new kernel value
