"""Each gesture of the selection widget, checked in Python's state and on screen."""

import re

import pytest
from playwright.sync_api import expect

DIGITS = """
from sklearn.datasets import load_digits
data, labels = (each[:400] for each in load_digits(return_X_y=True))
w = ck.SelectionWidget(data, labels=labels)
sel = w.selection
sel.add_prototypes({prototypes})
w
"""
SHAPES = {"prototype": "circle", "criticism": "diamond"}


@pytest.fixture
def widget(lab):
    return lab.show(DIGITS.format(prototypes=4))


def press(widget, name):
    widget.get_by_role("button", name=name).first.click()


def on_map(widget, role):
    return widget.locator(f".ck-map .ck-{SHAPES[role]}[data-row]")


def drawn_rows(widget, role):
    return on_map(widget, role).evaluate_all("(marks) => marks.map((mark) => +mark.dataset.row)")


def tiles(widget, gallery):
    return widget.get_by_role("region", name=gallery, exact=True).locator(".ck-tile")


def picture(lab, widget):
    lab.settle()
    return widget.locator(".ck-map canvas").evaluate("(canvas) => canvas.toDataURL()")


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_adding_undoing_and_scrubbing(lab):
    widget = lab.show(DIGITS.format(prototypes=0))
    expect(widget).to_contain_text("Add a prototype to begin")
    expect(widget.get_by_role("button", name="Add criticism")).to_be_disabled()
    for name in ("Add prototype", "Add prototype", "Add criticism"):
        press(widget, name)
        lab.settle()
    assert lab.value("sel.history.action.values") == ["prototype", "prototype", "criticism"]
    assert drawn_rows(widget, "prototype") == lab.value("sel.prototypes.position.values")
    assert drawn_rows(widget, "criticism") == lab.value("w.criticisms")
    expect(tiles(widget, "Prototypes").locator("img")).to_have_count(2)
    shares = [
        float(text[:-1])
        for text in tiles(widget, "Prototypes").locator(".ck-tile-head b").all_inner_texts()
    ]
    assert shares == pytest.approx(lab.value("100 * sel.prototypes.share.values"), abs=0.051)
    side = lab.value("'under' if sel.criticisms.witness[0] > 0 else 'over'")
    expect(tiles(widget, "Criticisms")).to_contain_text(f"{side}-represented")
    expect(widget).to_contain_text("The witness decided")
    expect(widget).to_contain_text("No prototype for: ")
    farthest = lab.value("sel.assign().distance.argmax('sample').item()")
    expect(tiles(widget, "Farthest rows").first).to_have_attribute("data-key", str(farthest))

    press(widget, "Undo")
    expect(widget).to_contain_text("Step 2 of 3")
    expect(on_map(widget, "criticism")).to_have_count(0)
    press(widget, "Redo")
    assert lab.value("sel.step") == 3
    widget.get_by_role("slider", name="Step").fill("1")
    assert lab.value("[sel.step, w.step]") == [1, 1]
    expect(on_map(widget, "prototype")).to_have_count(1)


def test_python_drives_both_views(lab, widget):
    second = lab.show("w")
    lab.python("sel.add_criticisms(2); sel.undo()")
    for view in (widget, second):
        expect(view).to_contain_text("Step 5 of 6")
        expect(view.get_by_role("slider", name="Step")).to_have_value("5")
    second.get_by_label("Colour by").select_option("label")
    expect(widget.get_by_label("Colour by")).to_have_value("label")
    press(second, "Add prototype")
    expect(on_map(widget, "prototype")).to_have_count(5)
    assert picture(lab, widget) == picture(lab, second)


def test_fast_clicks_lose_no_step_and_scrubbing_queues_no_backlog(lab, widget):
    lab.python("changes = []; sel.observe(lambda _: changes.append(sel.step))")
    add = widget.get_by_role("button", name="Add prototype")
    add.evaluate("(button) => { for (let i = 0; i < 30; i++) button.click() }")
    assert lab.value("changes") == [5, 34]
    slider = widget.get_by_role("slider", name="Step")
    slider.evaluate(
        """(slider) => {
          for (let step = 33; step >= 7; step--) {
            slider.value = step;
            slider.dispatchEvent(new Event('input'));
          }
        }"""
    )
    assert lab.value("changes[2:]") == [33, 7]
    expect(slider).to_have_value("7")


def test_the_curve_shows_each_step_and_goes_to_it(lab, widget):
    line = widget.locator(".ck-curve .mark-line path").last
    assert line.get_attribute("d").count("L") == 3
    lab.page.mouse.click(*centre(widget.locator(".ck-curve .mark-rect path").nth(1)))
    assert lab.value("sel.step") == 2


def test_play_runs_until_paused(lab, widget):
    press(widget, "Play")
    expect(widget).to_contain_text(re.compile("Step [6-9] of"))
    press(widget, "Pause")
    paused_at = lab.value("sel.step")
    lab.outlast_play()
    assert lab.value("sel.step") == paused_at


def test_overruling(lab, widget):
    greedy, runner_up = lab.value("np.argsort(-sel.inspect(4).gain.values)[:2]")
    press(widget, "Pick instead")
    assert lab.value("w.prototypes")[3:] == [runner_up]
    expect(widget).to_contain_text(f"less than the automatic one, row {greedy}")

    widget.get_by_label("Which rows to criticise").select_option("under")
    press(widget, "Add criticism")
    press(widget, "Add criticism")
    assert "add_criticisms(2, side='under')" in lab.value("sel.to_code()")
    promoted = lab.value("w.criticisms[0]")
    tiles(widget, "Criticisms").first.click()
    press(widget, "Promote to prototype")
    assert lab.value("w.prototypes[-1]") == promoted
    expect(tiles(widget, "Criticisms")).to_contain_text("stale")

    for position, action in ((11, "Make prototype"), (12, "Make criticism"), (13, "Exclude")):
        widget.get_by_label("Find a row").fill(str(position))
        lab.page.keyboard.press("Enter")
        expect(widget).to_contain_text(f"Why not row {position}?")
        expect(widget).to_contain_text(re.compile(r"ranks \d+ of 39\d"))
        press(widget, action)
        lab.settle()
    press(widget, "Refine")
    assert lab.value("sel.history.action.values[-4:]") == [
        "prototype",
        "criticism",
        "exclude",
        "refine",
    ]
    assert lab.value("sel.history.position.values[-4:]") == [11, 12, 13, -1]
    expect(widget.locator(".ck-map .ck-cross path")).to_have_attribute("d", re.compile("^M[^M]+$"))
    swapped = lab.value("(sel.prototypes.step == sel.step).sum().item()")
    expect(widget.get_by_text("became")).to_have_count(swapped)

    press(widget, "Copy as code")
    expect(widget).to_contain_text("Copied. It needs your data in a variable named data.")
    lab.python(lab.page.evaluate("navigator.clipboard.readText()"))
    assert lab.value("sel is not w.selection and sel.history.equals(w.selection.history)")


def test_settings(lab, widget):
    lab.python(
        "ck.plugins.register('projection', 'two')(lambda x: x[:, [20, 28]])\n"
        "ck.plugins.register('preview', 'ink')(lambda row: f'{row.sum():.0f} of ink')"
    )
    press(widget, "Settings")
    gamma = "w._now.kernel.function.gamma"
    default = lab.value(gamma)
    widget.get_by_label("Bandwidth").fill("0.5")
    expect(widget).to_contain_text("Step 5 of 5")
    assert lab.value(gamma) == pytest.approx(default / 10, rel=0.01)
    widget.get_by_label("gamma", exact=True).fill("0.002")
    lab.page.keyboard.press("Enter")
    expect(widget).to_contain_text("RBF, gamma 0.002")
    widget.get_by_label("Kernel", exact=True).select_option("laplacian")
    assert lab.value("sel.history.action.values[4:]") == ["kernel"] * 3

    widget.get_by_label("Diversity weight").fill("0.5")
    widget.get_by_label("Diversity weight").press("Enter")
    widget.get_by_label("Regularizer").select_option("iterative")
    press(widget, "Add criticism")
    assert "regularizer='iterative', diversity=0.5" in lab.value("sel.to_code()")

    before = picture(lab, widget)
    widget.get_by_label("Map", exact=True).select_option("two")
    assert picture(lab, widget) != before
    widget.get_by_label("Preview", exact=True).select_option("ink")
    expect(tiles(widget, "Prototypes").first).to_contain_text("of ink")


def test_an_error_shows_in_words_and_the_widget_goes_on(lab, widget):
    press(widget, "Settings")
    gamma = widget.get_by_label("gamma", exact=True)
    value = gamma.input_value()
    gamma.fill("-1")
    gamma.press("Enter")
    expect(widget.get_by_role("alert")).to_contain_text("gamma must be a finite number above 0")
    expect(gamma).to_have_value(value)
    press(widget, "Dismiss")
    press(widget, "Add prototype")
    assert lab.value("sel.step") == 5


def test_each_colouring_has_its_own_picture_and_legend(lab, widget):
    legends = {"gain": "best next", "label": "0123456789", "prototype": "1234", "distance": "far"}
    pictures = {picture(lab, widget)}
    expect(widget.locator(".ck-legend:visible")).to_contain_text("under-represented")
    for name, words in legends.items():
        widget.get_by_label("Colour by").select_option(name)
        expect(widget.locator(".ck-legend:visible")).to_contain_text(words)
        pictures.add(picture(lab, widget))
    assert len(pictures) == 5


def test_hovering_and_clicking_on_the_map(lab, widget):
    plain, row = picture(lab, widget), lab.value("w.prototypes[1]")
    lab.page.mouse.move(*centre(on_map(widget, "prototype").nth(1)))
    expect(widget.get_by_role("tooltip").get_by_alt_text(f"Row {row}")).to_be_visible()
    lab.page.mouse.click(*centre(on_map(widget, "prototype").nth(1)))
    assert lab.value("w.focused") == row
    assert picture(lab, widget) != plain
    lit = "np.flatnonzero(w._draw().packets['_lit']['rows'])"
    assert lab.value(lit) == lab.value(f"np.flatnonzero(sel.assign().prototype == {row})")

    members = lab.value("round(400 * sel.prototypes.share[1].item())")
    expect(widget).to_contain_text(f"It stands for {members} rows")
    press(widget, "Go to step 2")
    assert lab.value("sel.step") == 2

    lab.python("w.step, w.focused = 4, 77")
    expect(widget).to_contain_text("Why not row 77?")
    lab.settle()
    place = centre(widget.locator(".ck-ring"))
    lab.page.keyboard.press("Escape")
    assert lab.value("w.focused") is None
    assert picture(lab, widget) == plain
    lab.page.mouse.move(*place)
    expect(widget.get_by_role("tooltip").get_by_alt_text("Row 77")).to_be_visible()
    lab.page.mouse.click(*place)
    assert lab.value("w.focused") == 77


def test_zooming_and_panning(lab, widget):
    mark, mouse = on_map(widget, "prototype").first, lab.page.mouse
    (x, y), (middle_x, middle_y) = centre(mark), centre(widget.locator(".ck-map"))
    press(widget, "Zoom in")
    lab.settle()
    assert centre(mark)[0] - middle_x == pytest.approx(1.6 * (x - middle_x), abs=2)
    press(widget, "Fit the map")
    mouse.move(middle_x, middle_y)
    mouse.down()
    mouse.move(middle_x + 30, middle_y - 20, steps=3)
    mouse.up()
    lab.settle()
    assert centre(mark) == pytest.approx((x + 30, y - 20), abs=1)
    before = picture(lab, widget)
    mouse.move(*centre(mark))
    mouse.wheel(0, -300)
    assert picture(lab, widget) != before
    assert centre(mark) == pytest.approx((x + 30, y - 20), abs=2)


def test_the_lasso_fills_brushed_and_a_paged_list(lab):
    widget = lab.show(
        "grid = pd.DataFrame([(x, y) for x in range(10) for y in range(10)], columns=['x', 'y'])\n"
        "w = ck.SelectionWidget(grid, projection=('x', 'y')); w"
    )
    box, mouse = widget.locator(".ck-map").bounding_box(), lab.page.mouse
    corners = [(0.01, 0.01), (0.5, 0.01), (0.5, 0.5), (0.01, 0.5)]
    path = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
    lab.page.keyboard.down("Shift")
    mouse.move(*path[0])
    mouse.down()
    for corner in path[1:]:
        mouse.move(*corner, steps=4)
    mouse.up()
    lab.page.keyboard.up("Shift")
    assert lab.value("w.brushed") == lab.value("grid.query('x < 5 and y >= 5').index.values")
    expect(tiles(widget, "Marked rows")).to_have_count(12)
    for _ in range(2):
        press(widget, "Next")
        lab.settle()
    expect(widget).to_contain_text("25–25 of 25")
    expect(tiles(widget, "Marked rows")).to_have_attribute("data-key", "49")
    press(widget, "Clear")
    assert lab.value("w.brushed") == []
    press(widget, "Mark all in view")
    assert lab.value("len(w.brushed)") == 100


def test_the_keyboard_alone_and_jupyterlab_takes_none_of_it(lab, widget):
    widget.focus()
    keys = {"p": 5, "c": 6, "ArrowLeft": 5, "Control+z": 4, "ArrowRight": 5, "Home": 0, "End": 6}
    for key, step in keys.items():
        lab.page.keyboard.press(key)
        assert lab.value("sel.step") == step, key
    cells = lab.page.locator(".jp-Cell").count()
    opening = widget.get_by_role("region", name="In brief").get_by_role("button").count()
    for key in ("a", "d", "d", "m", *["Tab"] * (3 + opening), "Enter"):
        lab.page.keyboard.press(key)
    assert lab.value("len(w.prototypes)") == 6
    expect(lab.page.locator(".jp-CodeCell")).to_have_count(cells)
    tiles(widget, "Prototypes").first.focus()
    lab.page.keyboard.press("ArrowLeft")
    lab.settle()
    expect(tiles(widget, "Prototypes").first).to_be_focused()
