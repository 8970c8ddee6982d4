"""What every widget inherits: one whole state at a time, whatever goes wrong."""

import threading
from contextvars import ContextVar
from pathlib import Path

import ipywidgets
import numpy as np
import pytest
import traitlets

from critickit.core.progress import listener
from critickit.widgets.packets import hurried
from tests.widgets.browser import Browser, Refused
from tests.widgets.counter import ODD, Counter
from tests.widgets.interrupts import PACKAGE, interrupted

EVERYWHERE = (PACKAGE, str(Path(__file__).with_name("counter.py")))


@pytest.fixture
def browser():
    return Browser(Counter())


def test_a_gesture_is_published_in_one_message_of_what_differs(browser):
    assert browser.ask("add", count=3) == 3
    (update,) = browser.updates
    named = {name for name in update if not name.startswith("_once_")}
    assert named == {"_revision", "_since", "count", "double", "_count", "_cards"}
    assert browser.agrees()
    browser.ask("set", count=3)
    assert len(browser.updates) == 1


def test_a_card_is_sent_once_and_a_later_view_has_them_all(browser):
    browser.ask("set", count=8)
    before = browser.received
    for count in (9, 9):
        browser.ask("set", count=count)
    assert 10_000 < browser.received - before < 12_000
    assert Browser(browser.widget)["_cards"] == [browser.widget.card(n) for n in range(9)]


def test_cards_that_have_left_the_screen_are_let_go(browser):
    for count in (60, 0):
        browser.ask("set", count=count)
    for state in (browser.state, browser.widget.get_state()):
        assert [key for key, value in state.items() if "_once_" in key and value] == []
    browser.ask("set", count=60)
    assert browser.agrees()


def test_marked_rows_travel_as_binary_and_stay_a_list_that_links():
    one, other = Browser(Counter(10**5)), Browser(Counter(10**5))
    ipywidgets.link((one.widget, "brushed"), (other.widget, "brushed"))
    one.widget.brushed = np.arange(10**5)[::-1]
    assert other.widget.brushed == other["brushed"] == list(range(10**5))[::-1]
    assert len(other.state["brushed"]) == 4 * 10**5
    for sent in (memoryview(np.int32([4, 2]).tobytes()), [7]):  # as jslink would write them
        other.widget.set_state({"brushed": sent})
        assert one.widget.brushed == np.ravel(sent if sent == [7] else [4, 2]).tolist()


def test_observers_hear_each_change_once_and_after_it_is_whole(browser):
    heard = []
    browser.widget.observe(
        lambda change: heard.append((change.old, change.new, browser["_count"])), "double"
    )
    browser.ask("add", count=2)
    browser.widget.count = 2
    assert heard == [(0, 4, 2)]


def test_a_write_that_is_refused_leaves_the_model_on_screen(browser):
    with pytest.raises(traitlets.TraitError, match="read-only"):
        browser.widget.double = 4
    browser.state |= {"double": 4, "count": -1}
    with pytest.raises(ValueError, match="count"):
        browser.widget.set_state({"double": 4, "count": -1})
    assert (browser["double"], browser["count"]) == (0, 0)


def test_show_rows_marks_those_of_the_doubt(browser):
    assert browser["_notices"] == {"doubts": [{"text": ODD.text, "rows": 2}], "notes": ["A note."]}
    browser.ask("show_rows", text=ODD.text)
    assert browser.widget.brushed == [1, 3]


@pytest.mark.parametrize(
    "act",
    [
        lambda browser: browser.send("add", count=2),
        lambda browser: setattr(browser.widget, "count", 2),
        lambda browser: browser.widget.set_state({"count": 2}),
    ],
    ids=["gesture", "cell", "front end"],
)
def test_after_an_interrupt_at_any_call_the_traits_the_screen_and_the_model_agree(act):
    def make():
        browser = Browser(Counter())
        browser.linked = ipywidgets.IntText()
        ipywidgets.dlink((browser.widget, "count"), (browser.linked, "value"))
        return browser

    counts = set()
    for browser in interrupted(make, act, within=EVERYWHERE):
        assert browser.agrees()
        assert browser.linked.value == browser.widget.count
        counts.add(browser.widget.count)
        assert browser.ask("set", count=3) is None
        assert browser["count"] == 3
    assert {0, 2} <= counts


def test_a_message_that_an_interrupt_cuts_short_is_covered_by_the_next(browser):
    def cut_short(*_, **__):
        browser.widget._send = browser._receive
        raise KeyboardInterrupt

    before, browser.widget._send = browser.state["_revision"], cut_short
    with pytest.raises(Refused, match="Stopped counting"):
        browser.ask("set", count=2)
    (update,) = browser.updates
    assert (update["_since"], update["_revision"]) == (before, before + 2)
    assert browser.agrees()


def test_an_interrupted_drawing_is_done_again_in_a_hurry(browser):
    def card(number):
        if not hurried():
            raise KeyboardInterrupt
        return "not made"

    browser.widget.card = card
    with pytest.raises(Refused, match="Stopped counting"):
        browser.ask("set", count=1)
    assert browser["_cards"] == ["not made"]


def test_no_gesture_acts_on_a_screen_that_two_interrupts_left_behind(browser):
    def card(number):
        raise KeyboardInterrupt

    browser.widget.card = card
    with pytest.raises(KeyboardInterrupt):
        browser.widget.count = 5
    del browser.widget.card
    with pytest.raises(Refused, match="out of date"):
        browser.ask("set", count=1)
    assert browser["count"] == 5
    assert browser.agrees()


def test_a_recall_gets_the_lost_reply_and_repeats_no_work(browser):
    reply = browser.send("add", count=1)
    for name in (reply["id"], "never sent"):
        browser.widget._receive({"id": name, "type": "recall"})
    assert browser.messages[-2] == reply
    assert "did not reach Python" in browser.messages[-1]["error"]
    browser.widget._receive({"id": "never sent", "type": "add", "args": {"count": 1}})
    assert browser.widget.count == 1


def test_a_job_runs_in_the_context_of_its_request(browser):
    parent = ContextVar("where ipykernel 7.0 keeps the message that it is answering")
    parent.set(7)
    background = browser.widget._background
    background.start(map(ContextVar.get, [parent]), browser.widget._on_set, label="Counting")
    background.wait()
    assert browser["count"] == 7


def test_resending_mends_a_copy_that_missed_a_change(browser):
    before = dict(browser.state)
    browser.ask("set", count=2)
    browser.state = before
    browser.ask("resend")
    assert browser.agrees()
    assert browser.state["_since"] == 0


class Job:
    """Counts to 2, and waits after the first result until it is let go on."""

    def __init__(self, widget, failure=None):
        self.waiting, self.go_on, self.failure = threading.Event(), threading.Event(), failure
        widget._background.start(self.results(), widget._on_set, label="Counting")
        assert self.waiting.wait(60)

    def results(self):
        yield 1
        self.waiting.set()
        self.go_on.wait(60)
        listener.get()("Counting", 0.5)
        if self.failure:
            raise self.failure
        yield 2


@pytest.mark.parametrize(
    ("request_", "failure", "count", "error"),
    [
        ("resend", None, 2, None),
        ("stop_background", None, 1, "Stopped counting."),
        ("resend", KeyError("x"), 1, "KeyError: 'x'"),
    ],
)
def test_background_results_show_as_they_come(browser, request_, failure, count, error):
    job = Job(browser.widget, failure)
    browser.ask("focus", position=4)
    assert (browser["count"], browser["focused"]) == (1, 4)
    browser.ask(request_)
    job.go_on.set()
    browser.widget._background.wait()
    (end,) = [m for m in browser.messages if (m["id"], m["kind"]) == ("background", "reply")]
    assert (browser["count"], end.get("error")) == (count, error)
    assert not browser.widget._background.running
