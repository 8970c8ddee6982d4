"""Observers end on the model's true state, whatever goes wrong and whenever it does."""

import threading

import pytest

import critickit as ck
from critickit.steps import held, snapshot
from tests.selection.helpers import assert_same_bits, normals, numbers, picks_of, summary
from tests.widgets.interrupts import interrupted

X = normals(12, 2)


def watched():
    sel, seen = summary(X, prototypes=2, criticisms=0), [None, None]

    def watch(number):
        def look(_):
            now = snapshot(sel)
            seen[number] = now, now.reason  # asking for it gives an interrupt calls to strike

        look(sel)
        sel.observe(look)

    watch(0)
    watch(1)
    return sel, seen


@pytest.mark.parametrize(
    ("act", "every"),
    [(lambda sel: sel.undo(), 1), (lambda sel: sel.add_prototypes(2), 3)],
    ids=["undo", "add"],
)
def test_observers_hear_the_true_state_after_an_interrupt_at_any_call(act, every):
    whole, _ = watched()
    act(whole)
    ended_at = set()
    for sel, seen in interrupted(watched, lambda pair: act(pair[0]), every=every):
        assert [now for now, _ in seen] == [snapshot(sel)] * 2
        assert snapshot(sel).reason == snapshot(whole).at(sel.step).reason
        ended_at.add(sel.step)
    assert ended_at == set(range(min(2, whole.step), max(2, whole.step) + 1))


def test_an_observer_that_was_interrupted_twice_hears_at_the_next_call():
    sel, heard, interrupts = ck.Selection(X), [], [KeyboardInterrupt] * 2

    def observer(_):
        if interrupts:
            raise interrupts.pop()
        heard.append(sel.step)

    sel.observe(observer)
    with pytest.raises(KeyboardInterrupt):
        sel.add_prototypes()
    sel.redo()
    assert heard == [1]


def test_an_observer_that_fails_keeps_no_other_from_hearing():
    sel, heard = ck.Selection(X), []
    sel.observe(lambda _: 1 / 0)
    sel.observe(lambda _: heard.append(sel.step))
    with pytest.raises(ZeroDivisionError):
        sel.add_prototypes(2)
    assert heard == [2]


def test_an_observer_may_take_a_step_of_its_own():
    sel, heard = ck.Selection(X), []
    sel.observe(lambda _: heard.append(sel.step))
    sel.observe(lambda _: sel.goto(min(sel.step, 2)))
    sel.add_prototypes(3)
    assert heard == [3, 2]


def test_no_other_thread_changes_a_model_that_is_held():
    sel = summary(X)
    other = threading.Thread(target=sel.undo)
    with held(sel):
        other.start()
        other.join(0.05)
        assert sel.step == 8
    other.join()
    assert sel.step == 7


def test_branches_of_the_history_keep_their_own_picks():
    sel = summary(X)
    first, expected = snapshot(sel), numbers(sel)
    rows = picks_of(sel)
    sel.goto(2)
    sel.pick(rows[4])
    assert picks_of(sel) == [*rows[:2], rows[4]]
    assert [*first.state.prototype_rows, *first.state.criticism_rows] == rows
    assert_same_bits([expected[2].copy(data=first.witness)], [expected[2]])
