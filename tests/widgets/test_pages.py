"""Saved pages and saved charts, as files. tests/browser/test_pages.py opens them."""

import base64
import gzip
import io
import json
import pickle
import re
from html import unescape

import altair as alt
import numpy as np
import pytest
from ipywidgets.embed import dependency_state
from PIL import Image

import critickit as ck
from critickit.charts.offline import MIME_TYPE, offline
from critickit.prose import Section
from critickit.widgets.packets import Screen
from critickit.widgets.page import Page, Recording, Replay
from tests.widgets.counter import ODD, Counter

MARKUP = "</script><i>x</i>"


def saved(widget, folder, **options):
    widget.save_html(folder / "page.html", **options)
    return (folder / "page.html").read_text()


def state(page):
    packed = re.findall(r'unzip\("(.*?)"\)', page)[-1]
    return json.loads(gzip.decompress(base64.b64decode(packed)).partition(b"\0")[0])


def words(page):
    """What a reader sees where scripts are blocked."""
    body = re.sub(r"<script.*?</script>", "", page.partition("<body>")[2], flags=re.S)
    return " ".join(unescape(re.sub(r"<.*?>", " ", body)).split())


def test_a_page_opens_with_its_finding_and_defines_its_terms_before_the_figures(tmp_path):
    widget = Counter()
    widget._page = lambda: Page(
        "Counting",
        opening=["Two Cards were dealt."],
        sections=[Section("Hands", "A hand of cards.", ("One.",))],
        terms={"hand": "Those held.", "card": "Paper."},
    )
    text = words(saved(widget, tmp_path))
    assert text.startswith(
        "Counting Two Cards were dealt. card Paper. hand Those held. The figures"
    )
    assert "Hands A hand of cards. One. What this file contains" in text
    assert f"Warnings {ODD.text} What was done to the data A note." in text


def test_users_text_stays_text(tmp_path):
    widget = Counter()
    section = Section(MARKUP, MARKUP, (MARKUP,))
    widget._page = lambda: Page(MARKUP, [MARKUP], [section], {MARKUP: MARKUP}, [MARKUP])
    widget._draw = lambda: Screen({"_text": MARKUP}, notes=[f"{MARKUP}."])
    page = saved(widget, tmp_path)
    assert "<i>" not in page
    assert words(page).count(MARKUP) == 9


def test_a_page_holds_the_screen_and_nothing_that_has_left_it(tmp_path):
    widget = Counter()
    widget.count = 5
    widget.count = 2
    packets = [
        json.loads(each["text"]) for each in state(saved(widget, tmp_path))["shelf"].values()
    ]
    cards = [each["number"] for each in packets if isinstance(each, dict) and "number" in each]
    assert cards == [0, 1]


def test_a_failed_save_leaves_the_old_file(tmp_path):
    widget = Counter()
    old = saved(widget, tmp_path)
    widget._page = lambda: Page("\ud800")  # which no encoding can write
    with pytest.raises(UnicodeError):
        saved(widget, tmp_path)
    assert (tmp_path / "page.html").read_text() == old


def noise(step):
    return Screen({"_colours": np.random.default_rng(step).integers(256, size=10**5, dtype="u1")})


@pytest.mark.parametrize(("last", "kept"), [(0, 1), (1, 2), (7, 8), (50, 51), (300, 67)])
def test_a_replay_keeps_as_many_steps_as_fit_and_spreads_them(last, kept):
    made = Recording(Replay(noise, last, shown=last // 3))
    steps = sorted(made.screens)
    assert (len(steps), steps[0], steps[-1]) == (kept, 0, last)
    assert last // 3 in steps
    assert np.diff(steps).max(initial=0) <= 2 * last / kept + 1
    assert made.thinned() == "" if kept > last else "66 of the 300 steps" in made.thinned()


def test_a_replay_of_50_steps_on_100_000_rows_is_under_10_mb(tmp_path):
    data = np.random.default_rng(0).normal(size=(100_000, 2))
    widget = ck.SelectionWidget(data, subsample=100)
    for position in range(50):
        widget.selection.pick(position=position)
    page = saved(widget, tmp_path, replay=True)
    assert len(page.encode()) < 10**7
    assert len(state(page)["screens"]) == 51


def test_a_replay_says_which_step_its_text_describes(tmp_path):
    widget = ck.SelectionWidget(np.random.default_rng(0).normal(size=(40, 2)))
    widget.selection.add_prototypes(3)
    widget.step = 2
    assert "text on this page describes step 2;" in words(saved(widget, tmp_path, replay=True))
    assert "text on this page" not in words(saved(widget, tmp_path))


def test_the_feature_widget_replays_its_steps_and_the_others_say_that_they_have_none(tmp_path):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 100))
    widget = ck.FeatureWidget({"a": a, "b": b}, target=a + b + noise / 4)
    widget.selection.pick("b")
    widget.selection.pick("a")
    widget.step = 1
    recorded = state(saved(widget, tmp_path, replay=True))
    shown = [recorded["shelf"][keys["_columns"]] for _, keys in sorted(recorded["screens"].items())]
    chosen = [[each["name"] for each in json.loads(packet["text"])["chosen"]] for packet in shown]
    assert (chosen, recorded["shown"], widget.step) == ([[], ["b"], ["b", "a"]], 1, 1)
    for stepless in (ck.KSGPanel(a, b), ck.ComparisonWidget(a, b)):
        with pytest.raises(ValueError, match=f"{type(stepless).__name__} has no steps"):
            saved(stepless, tmp_path, replay=True)


def test_a_page_says_what_was_thinned(tmp_path, monkeypatch):
    monkeypatch.setattr("critickit.widgets.page.MOST_STEPS", 3)
    widget = ck.SelectionWidget(np.random.default_rng(0).normal(size=(40, 2)))
    widget.selection.add_prototypes(6)
    assert "replays 2 of the 6 steps" in words(saved(widget, tmp_path, replay=True))
    assert widget.step == 6


def test_the_code_follows_the_first_open_widget_of_its_kind_and_is_in_no_state(monkeypatch):
    carriers = []
    monkeypatch.setattr("critickit.widgets.base._carriers", {})
    monkeypatch.setattr(
        Counter, "send_state", lambda self, key: key == "_code" and carriers.append(self)
    )
    first, second = Counter(), Counter()
    first.close()
    third = Counter()
    assert carriers == [first, third]
    assert len(json.dumps(third.get_state(), default=lambda buffer: "b" * len(buffer))) < 10_000
    paths = [each["path"] for each in dependency_state(second)[second.model_id]["buffers"]]
    assert ["_code", "js"] in paths


@pytest.fixture
def chart():
    return offline(alt.Chart(alt.InlineData([{"a": MARKUP}])).mark_point().encode(x="a:N"))


def test_an_offline_chart_stays_altairs_and_stays_offline(chart):
    made = {
        alt.Chart: chart.properties(title="A title").interactive(),
        alt.LayerChart: chart + chart + chart,
        alt.HConcatChart: chart | chart,
        alt.VConcatChart: pickle.loads(pickle.dumps(chart & chart)),
    }
    for kind, each in made.items():
        assert isinstance(each, kind)
        assert MIME_TYPE in each._repr_mimebundle_()[0]
        assert not re.search(r"https?:|<i>", each.to_html())
    assert type(alt.Chart.from_dict(chart.to_dict())) is alt.Chart


def test_a_chart_brings_a_picture_for_readers_that_have_no_vega(chart, monkeypatch):
    data, metadata = chart._repr_mimebundle_()
    picture = Image.open(io.BytesIO(base64.b64decode(data["image/png"])))
    assert picture.width // 2 == metadata["image/png"]["width"] > 20
    monkeypatch.setattr("sys.executable", "no-such-python")
    assert set(chart._repr_mimebundle_()[0]) == {MIME_TYPE, "text/plain"}


def test_a_gap_in_a_chart_is_sent_as_null(chart):
    gappy = chart.properties(data=alt.InlineData([{"a": float("nan")}]))
    for spec in (gappy._repr_mimebundle_()[0][MIME_TYPE], state(gappy.to_html())["spec"]):
        assert list(spec["datasets"].values()) == [[{"a": None}]]


def test_an_offline_chart_saves_in_every_way_that_altairs_does(chart, tmp_path):
    file = io.StringIO()
    chart.save(file, "html", embed_options={"renderer": "svg"})
    assert state(file.getvalue()) == {"spec": chart.to_dict(), "options": {"renderer": "svg"}}
    for suffix in ("html", "json", "svg"):
        chart.save(tmp_path / f"chart.{suffix}")
    assert (tmp_path / "chart.html").read_text() == chart.to_html()
    assert json.loads((tmp_path / "chart.json").read_text()) == chart.to_dict()
    with alt.renderers.enable("json"):
        assert "application/json" in chart._repr_mimebundle_()[0]
