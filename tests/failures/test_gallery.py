import numpy as np
import pytest

import critickit as ck
from critickit.steps import snapshot
from tests.failures.data import customers, payments
from tests.widgets.browser import Browser


@pytest.fixture(scope="module")
def churn():
    table, predicted = customers()
    table.iloc[::10, 2] = np.nan
    with pytest.warns(ck.DataWarning, match="Dropped"):
        widget = ck.SelectionWidget(
            table.assign(guess=predicted), labels="churn", predictions="guess", missing="drop"
        )
    widget.selection.add_prototypes(3)
    return table, ck.failures(table, labels="churn", predictions=predicted), widget


def test_the_gallery_shows_what_failures_finds_and_marks_a_chosen_group(churn):
    _, found, widget = churn
    browser = Browser(widget)
    (group,) = browser["_failures"]["groups"]
    assert f"{group['title']}: {group['text']}" == found.text.item()
    assert group["rows"] == found.rows.item()
    assert (group["low"], group["high"]) == (found.low.item(), found.high.item())
    failure, right = (each["position"] for each in group["example"]["cards"])
    assert (found.loss[failure], found.in_group[failure], found.loss[right]) == (1, 0, 0)
    for feature in group["example"]["columns"]:
        assert feature["telling"] == (len(set(feature["cells"])) == 2)

    browser.ask("choose_failures", group=0)
    assert widget.brushed == np.flatnonzero(found.in_group == 0).tolist()
    assert browser["_failures"]["marked"] == 0
    widget.brushed = []
    assert browser["_failures"]["marked"] is None


def test_the_map_and_the_prototypes_show_the_loss(churn):
    _, found, widget = churn
    browser, nearest = Browser(widget), widget.selection.assign()
    loss = found.loss.values[nearest.position]
    assert browser["_colours"]["legend"]["names"] == ["right", "wrong"]
    assert browser["_colours"]["codes"].tolist() == loss.tolist()
    assert browser["_failures"]["prototypes"] == [
        f"wrong in {loss[nearest.prototype == each].mean():.0%}" for each in widget.prototypes
    ]


def test_predictions_are_never_a_feature(churn):
    table, _, widget = churn
    assert "features=['plan', 'tenure', 'bill']" in widget.selection.to_code()
    made = ck.Selection(table.assign(guess="no"), labels="churn")
    with pytest.raises(ValueError, match="one of the selection's features"):
        ck.SelectionWidget(made, predictions="guess")


def test_a_saved_page_holds_the_groups_and_says_so(churn, tmp_path):
    *_, widget = churn
    widget.save_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "<h1>Where the model fails</h1>\n<div><p>The model is wrong in" in page
    assert "Groups are ordered by their loss on held-out rows" in page
    assert "1 failing group" in page


def test_a_selection_that_exists_and_explore_take_predictions():
    values = np.arange(200.0)
    given = {"predictions": values + np.where(values < 40, 9.5, 0.5)}
    made = ck.SelectionWidget(ck.Selection(values, labels=values), **given)
    explored = ck.explore(values, labels=values, projection="pca", **given)
    for browser in map(Browser, (made, explored)):
        first = browser["_failures"]["groups"][0]
        assert (first["title"], first["text"][:10]) == ("column 0 under 40", "off by 9.5")
        assert browser["_colour_menu"]["chosen"] == "loss"
    with pytest.raises(ValueError, match="both labels= and predictions="):
        ck.SelectionWidget(values, **given)
    assert Browser(ck.SelectionWidget(values))["_failures"] is None


def test_a_rare_class_is_named_by_its_column_and_set_beside_its_own_kind():
    table, predicted = payments()
    widget = ck.SelectionWidget(table, labels="fraud", predictions=predicted)
    widget.selection.add_prototypes(1)
    shown, frauds = Browser(widget)["_failures"], table.fraud == "yes"
    missed = (predicted[frauds] == "no").mean()
    assert shown["summary"].startswith(f"The model misses {missed:.0%} of the rows where fraud is")
    assert shown["prototypes"] == [
        f"misses {missed:.0%} of the {frauds.sum()} rows where fraud is yes"
    ]
    assert shown["groups"][0]["overall"] == pytest.approx(missed)
    failure, right = shown["groups"][0]["example"]["text"].split(". ")
    assert failure.endswith("fraud is yes, and the model says no")
    assert right.endswith("fraud is yes, and the model says yes.")


def test_the_widgets_take_a_loss_and_groups_as_failures_does():
    table, predicted = customers()
    table = table.assign(cost=2.5 * (table.pop("churn") != predicted), shop=table.index % 300)
    found = ck.failures(table, loss="cost", groups="shop")
    widget = ck.explore(table, loss="cost", groups="shop", prototypes=2, projection="pca")
    (group,) = Browser(widget)["_failures"]["groups"]
    assert f"{group['title']}: {group['text']}" == found.text.item()
    assert f"Group 1, {group['title']}" in widget._repr_mimebundle_()[0]["text/plain"]
    assert "features=['plan', 'tenure', 'bill']" in widget.selection.to_code()
    with pytest.raises(TypeError, match="'groups' applies only beside predictions= or loss="):
        ck.SelectionWidget(table, groups="shop")


def test_a_column_that_is_left_out_is_told_of_once():
    table, predicted = customers(100)
    table = table.assign(guess=predicted, wave=np.arange(100) * 1j)
    for data, predictions in [(table, "guess"), (table.drop(columns="guess"), predicted)]:
        with pytest.warns(ck.DataWarning, match="Left out column 'wave'") as raised:
            ck.SelectionWidget(data, labels="churn", predictions=predictions)
        assert len(raised) == 1


def test_a_precomputed_kernel_has_losses_but_no_groups():
    widget = ck.SelectionWidget(
        np.eye(4) + 1, kernel="precomputed", labels=list("aabb"), predictions=list("abbb")
    )
    assert "precomputed kernel" in Browser(widget)["_failures"]["summary"]
    assert Browser(widget)["_colours"]["codes"].tolist() == [0, 1, 0, 0]


@pytest.mark.filterwarnings("ignore::critickit.DataWarning")
@pytest.mark.parametrize("class_local", [False, True])
def test_a_price_is_a_quantity_unless_the_kernel_needs_classes(class_local):
    prices = 100 + np.arange(60) * np.pi
    widget = ck.SelectionWidget(np.arange(60.0), labels=prices, class_local=class_local)
    widget.selection.pick(position=1)
    browser = Browser(widget)
    browser.ask("colour", name="label")
    assert browser["_colours"]["legend"]["scheme"] == ("classes" if class_local else "sequential")
    assert len(browser["_prototypes"]["uncovered"]) == (59 if class_local else 0)
    if not class_local:
        assert browser["_prototypes"]["tiles"][0]["card"]["label"] == "103.1"
        assert "Its median label is 193" in widget.selection.summary()
    assert widget.selection.prototypes.label.item() == prices[1]
    assert (snapshot(widget.selection).features.quantity is None) == class_local
