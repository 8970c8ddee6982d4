"""Finding one's way: the map's colours and legend, lit rows, the finder, and paging."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import ImageColor

import critickit as ck
from critickit.charts.theme import PALETTES
from critickit.core.prototypes import Coverage
from critickit.widgets.parts import colouring
from tests.selection.helpers import normals, positions, summary
from tests.widgets.browser import Browser, Refused, packed

X = normals()
PEOPLE = pd.DataFrame(
    {
        "age": [22.0, 38, 26, np.nan, 54, 2],
        "deck": ["C", "B", None, "C", "C", "B"],
        "name": ["Owen Braund", "Florence Cumings", "Laina", "Lily Futrelle", "Allen", "Straße"],
        "code": ["1", "2", "1", "2", "1", "2"],
        "boarded": pd.date_range("1912-04-10", periods=6),
    },
    index=[105, 3, 17, 1, 44, 170],
)


def people():
    return Browser(ck.SelectionWidget(PEOPLE))


def assert_true_legend(colours, values):
    """Each tick's value has the colour above it, and colour rises with the value."""
    levels = colours["codes"] / 254
    for place, text in colours["legend"]["ticks"]:
        digits = Decimal(text.replace("−", "-").replace(",", ""))
        value, rounding = (
            float(digits),
            min(10.0 ** digits.as_tuple().exponent, abs(float(digits)) / 100) / 2,
        )
        assert (levels[values <= value - rounding] <= place + 1 / 254).all()
        assert (levels[values >= value + rounding] >= place - 1 / 254).all()
    assert (np.diff(levels[np.argsort(values)]) >= 0).all()


@pytest.mark.parametrize("theme", PALETTES)
def test_rows_that_lack_a_prototype_are_orange_and_called_under_represented(theme):
    two_clusters = np.concatenate([X[:30], X[30:] + 20])
    widget = ck.SelectionWidget(two_clusters)
    widget.selection.pick(position=0)
    colours, stops = Browser(widget)["_colours"], PALETTES[theme].diverging
    assert (colours["codes"][:30] < 127).all()
    assert (colours["codes"][30:] > 127).all()
    assert colours["legend"]["words"] == ["over-represented", "under-represented"]
    (red, _, blue), (last_red, _, last_blue) = map(ImageColor.getrgb, (stops[0], stops[-1]))
    assert (blue > red, last_red > last_blue) == (True, True)
    assert_true_legend(colours, widget.selection.witness.values)


@pytest.mark.parametrize("positive", [0, 3, 60])
def test_a_witness_of_nearly_one_sign_still_shows_structure(positive):
    values = -0.02 + 0.001 * normals(1000, 1).ravel()
    values[:positive], values[-1] = 1e-4 * np.arange(1, positive + 1), -0.5
    colours = colouring.diverging(values, ("", ""))
    assert np.subtract(*np.percentile(colours["codes"][values < 0], [90, 10])) > 70
    assert colours["codes"].max() == 254 or not positive
    assert ((colours["codes"] >= 127) >= (values > 0)).all()
    assert_true_legend(colours, values)


@pytest.mark.parametrize("values", [np.exp(3 * X[:, 0]), np.repeat([0.0, 1, 9], [55, 3, 2])])
def test_a_skewed_column_has_a_true_legend(values):
    assert_true_legend(colouring.sequential(values), values)


def test_any_column_colours_the_map():
    browser = people()
    assert browser["_colour_menu"]["columns"] == list(PEOPLE)

    def colours(name):
        browser.ask("colour_by_column", name=name)
        assert browser["_colour_menu"]["chosen"] == f"column:{name}"
        return browser["_colours"]["codes"].tolist(), browser["_colours"]["legend"]

    codes, legend = colours("deck")
    assert codes == [1, 0, 255, 1, 1, 0]
    assert (legend["names"], legend["note"]) == (["B", "C"], "grey: missing")
    codes, legend = colours("age")
    assert (codes[5], codes[4], codes[3]) == (0, 254, 255)
    assert (legend["ticks"][0], legend["ticks"][-1]) == ([0, "2"], [1, "54"])
    assert colours("code")[1]["names"] == ["1", "2"]
    assert colours("boarded")[1]["ticks"][0] == [0, "1912-04-10"]
    with pytest.raises(Refused, match="mean 'deck'"):
        colours("dekc")


def test_the_later_of_a_chosen_group_and_marked_rows_is_lit():
    widget = ck.SelectionWidget(sel := summary(X))
    browser, prototype = Browser(widget), widget.prototypes[1]
    group = np.flatnonzero(sel.assign().prototype == prototype).tolist()

    def lit():
        return np.flatnonzero(browser["_lit"]["rows"]).tolist(), browser["_lit"]["text"]

    widget.focused = prototype
    widget.brushed = [4, 5]
    assert lit() == ([4, 5], "2 marked rows")
    browser.ask("choose", row=prototype)
    assert lit() == (group, f"{len(group)} rows nearest to prototype 2")
    widget.focused = None
    assert lit()[0] == [4, 5]


@pytest.mark.parametrize(
    ("text", "hits"),
    [
        ("17", [(2, "17", "")]),
        ("3", [(1, "3", ""), (3, "1", "position 3")]),
        (" FLOR", [(1, "3", "Florence Cumings")]),
        ("strasse", [(5, "170", "Straße")]),
        ("l.*", []),
        ("9" * 30, []),
        ("²", []),
        ("", []),
    ],
)
def test_rows_are_found_by_index_value_position_or_text(text, hits):
    found = people().ask("find", text=text)
    assert [(hit["position"], hit["name"], hit["text"]) for hit in found["hits"]] == hits


def test_an_exact_name_wins_and_all_that_are_found_can_be_marked():
    table = pd.DataFrame(X, index=[f"bird-{n}" for n in range(60, 0, -1)])
    items = [None, *(f"{'long ' * 30}song {n}" for n in range(59))]
    browser = Browser(ck.SelectionWidget(table, items=items))
    assert [hit["name"] for hit in browser.ask("find", text="bird-1")["hits"]] == ["bird-1"]
    found = browser.ask("find", text="d-1")
    assert (found["count"], len(found["hits"])) == (11, 8)
    assert browser.ask("find", text="song 58")["hits"][0]["text"] == "…long long long long song 58"
    browser.ask("mark_found", text="song 5")
    assert browser.widget.brushed == [6, *range(51, 60)]


def test_galleries_page_beyond_120():
    sel = summary(normals(300), prototypes=130, criticisms=0)
    browser = Browser(ck.SelectionWidget(sel))
    browser.ask("page", gallery="prototypes", page=1)
    shown = [tile["card"]["position"] for tile in browser["_prototypes"]["tiles"]]
    assert shown == positions(sel.prototypes)[120:]
    sel.goto(100)
    assert len(browser["_prototypes"]["tiles"]) == 100


def test_show_rows_lists_the_rows_that_were_dropped():
    table = pd.DataFrame({"a": X[:, 0], "b": np.r_[[np.nan] * 10, X[10:, 1]]}, range(100, 160))
    with pytest.warns(ck.DataWarning, match="Dropped 10"):
        browser = Browser(ck.SelectionWidget(table, missing="drop"))
    assert browser["_row_list"] is None
    browser.ask("show_rows", text=browser["_notices"]["doubts"][0]["text"])
    assert (browser["_marked_rows"]["total"], browser["_row_list"]["columns"]) == (10, ["b", "a"])
    browser.ask("list_page", page=1)
    assert [row["name"] for row in browser["_row_list"]["rows"]] == ["108", "109"]
    gap, value = browser["_row_list"]["rows"][0]["cells"]
    assert gap == {"text": "missing", "gap": True}
    assert float(value["text"]) == pytest.approx(X[8, 0], rel=1e-3)

    browser.widget.brushed = [30, 2]
    assert [card["name"] for card in browser["_marked_rows"]["cards"]] == ["130"]
    assert [row["name"] for row in browser["_row_list"]["rows"]] == ["102"]


def test_a_map_of_two_columns_says_which_rows_it_leaves_out():
    table = pd.DataFrame({"a": [1.0, 2, 3, 9], "b": [5, 6, 7, np.nan]}, list("wxyz"))
    browser = Browser(ck.SelectionWidget(table, features=["a"], projection=["a", "b"]))
    [doubt] = browser["_notices"]["doubts"]
    assert doubt["text"].startswith("The map leaves out 1 row with a gap in 'b': z.")
    assert browser["_scene"]["axes"][0] == ["a", "1", "3"]
    browser.ask("show_rows", text=doubt["text"])
    assert [card["name"] for card in browser["_marked_rows"]["cards"]] == ["z"]
    browser.widget.brushed = [0, 3]
    assert browser["_lit"]["text"] == "2 marked rows, 1 of them not on the map"
    browser.ask("projection", name="pca")
    assert browser["_notices"]["doubts"] == []


VISITS = pd.DataFrame(
    {
        "x": [0.5, 1.5, 2.5, 3.5],
        "sex": ["female", "male", "Male ", None],
        "who": ["adult female", "adult mallard", "small", "malt"],
        "visit": 2**60 + np.arange(4),
        "patient_id": [700, 700, 2, np.nan],
        "age": [2, 44, 44, 44],
        "seen": pd.Timestamp("2021-03-31 23:30", tz="Asia/Tokyo")
        + pd.to_timedelta([0, 0.25, 3600, 4e7], "s"),
        "day": pd.date_range("1999-12-30", periods=4).date,
        "scan": [Path("a/cat.png"), Path("a/bobcat.png"), None, None],
    }
)


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("male", [1, 2]),
        ("mall", [1, 2]),
        ("emal", [0]),
        (str(2**60 + 1), [1]),
        ("700", [0, 1]),
        ("70", []),
        ("2", [0, 2]),
        ("44", [1, 2, 3]),
        ("2021-03-31", [0, 1]),
        ("2021-04", [2]),
        ("1 April 2021", [2]),
        ("2021-03-31 23:30:00.25+09:00", [1]),
        ("2022", [3]),
        ("2000-01-01", [2]),
        ("9999-99", []),
        ("cat.png", [0, 1]),
        ("photo_3", [3]),
    ],
)
def test_whole_values_win_and_ids_dates_and_paths_are_found(text, marked):
    items = [Path(f"photo_{n}.jpg") for n in range(4)]
    browser = Browser(ck.SelectionWidget(VISITS, items=items, preview="text"))
    browser.ask("mark_found", text=text)
    assert browser["brushed"] == marked
    assert sorted(hit["position"] for hit in browser.ask("find", text=text)["hits"]) == marked


def test_an_index_of_dates_is_searched_by_day():
    table = pd.DataFrame(X, pd.date_range("2020-01-01", periods=60, freq="12h"))
    hits = Browser(ck.SelectionWidget(table)).ask("find", text="2020-01-02")["hits"]
    assert [hit["name"] for hit in hits] == ["2020-01-02", "2020-01-02 12:00:00"]


def legend_of(values, **options):
    table = pd.DataFrame({"x": X[: len(values), 0], "shown": values})
    browser = Browser(ck.SelectionWidget(table, **options))
    browser.ask("colour_by_column", name="shown")
    legend = browser["_colours"]["legend"]
    return legend.get("names") or [text for _, text in legend["ticks"]]


def test_classes_stand_in_their_own_order():
    sizes = pd.Categorical(["large", "small", "medium"], ["small", "medium", "large"], ordered=True)
    assert legend_of(sizes) == ["small", "medium", "large"]
    assert legend_of(["week 10", "week 2", "week 1"]) == ["week 1", "week 2", "week 10"]
    assert legend_of(pd.Categorical([10, -1, 2])) == ["-1", "2", "10"]
    months = pd.date_range("2020", periods=12, freq="MS").month_name()
    ticks = legend_of(pd.Categorical(months[::-1], months, ordered=True))
    assert (ticks[0], ticks[-1]) == ("January", "December")


NOON = pd.Timestamp("2021-03-04 12:00", tz="Asia/Tokyo")


@pytest.mark.parametrize(
    ("values", "first"),
    [
        (51.50012 + np.arange(20) / 1e4, "51.50012"),
        (NOON + pd.to_timedelta(np.arange(1, 21), "ms"), "2021-03-04 12:00:00.001+09:00"),
        (pd.to_timedelta(np.arange(-90, 110, 10), "s"), "-1 min 30 s"),
    ],
)
def test_values_are_not_rounded_past_use(values, first):
    ticks = legend_of(values)
    assert (ticks[0], len(set(ticks))) == (first, 5)
    table = pd.DataFrame({"x": X[:20, 0], "shown": values})
    browser = Browser(ck.SelectionWidget(table, projection=["shown", "x"]))
    assert browser["_scene"]["axes"][0][1] == first
    assert browser.ask("enlarge", row=0)["rows"][1]["text"] == first


def test_a_card_keeps_the_digits_that_were_typed():
    table = pd.DataFrame({"latitude": [40.712776, -33.86882, 1 / 3, 64.1, 0.5]})
    browser = Browser(ck.SelectionWidget(table))
    texts = [browser.ask("enlarge", row=row)["rows"][0]["text"] for row in range(3)]
    assert texts == ["40.712776", "-33.86882", "0.3333"]


def test_a_legend_never_reads_inf_or_repeats_itself():
    assert legend_of([-np.inf, 1, 2, 3, np.inf])[::2] == ["1", "3"]
    values = np.r_[np.inf, 0.5 + np.arange(20) / 1e5]
    for colours in (colouring.sequential(values), colouring.diverging(values, ("", ""))):
        texts = [text for _, text in colours["legend"]["ticks"]]
        assert colours["codes"][0] == colouring.GREY
        assert len({float(text) for text in texts} - {np.inf}) == len(texts) > 2


def test_among_many_rows_a_gesture_shows_its_step_before_the_groups():
    widget = ck.SelectionWidget(normals(50_000, 2), subsample=50)
    browser = Browser(widget)
    widget.selection.add_prototypes(2)
    assert browser.agrees()  # a call from a cell is drawn whole

    for request, step in (("add_prototypes", 3), ("undo", 2), ("undo", 1)):
        browser.ask(request, count=1)
        assert (browser["step"], browser["prototypes"]) == (step, widget.prototypes)
        assert (browser["_waiting"], len(browser["_prototypes"]["tiles"])) == (True, 2)
        whole = packed(widget)
        for name in ("_line", "_why", "_curve", "_colours", "_marks"):
            assert browser.state[name] == whole[name]

    browser.ask("describe")
    assert (browser["_waiting"], len(browser["_prototypes"]["tiles"])) == (False, 1)
    browser.ask("choose", row=7)
    assert browser.agrees()


def test_the_next_prototype_is_worked_out_while_the_screen_is_read(monkeypatch):
    data = normals(50_000, 2)
    browser = Browser(ck.SelectionWidget(data, subsample=50))
    browser.ask("add_prototypes", count=1)
    browser.ask("describe")
    assert browser["step"] == 1
    with monkeypatch.context() as patch:
        patch.delattr(Coverage, "extend")
        browser.ask("add_prototypes", count=1)
    plain = ck.Selection(data, subsample=50)
    plain.add_prototypes(2)
    assert browser.widget.selection.history.identical(plain.history)
