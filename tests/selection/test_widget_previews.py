"""How a row is shown: on a card, and opened at full size."""

import base64
import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image, JpegImagePlugin
from sklearn.datasets import load_digits, load_wine

import critickit as ck
from tests.selection.helpers import normals, rbf
from tests.widgets.browser import Browser

X = normals()


def first_preview(data, **options):
    return Browser(ck.SelectionWidget(data, **options)).ask("card", row=0)["preview"]


def entries(preview):
    return {row["name"]: row["text"] for row in preview["rows"]}


def pixels(preview):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(preview["url"].split(",")[1]))))


@pytest.mark.parametrize("channels", [(), (3,)])
def test_image_previews_show_the_pixels(channels):
    images = np.random.default_rng(0).integers(0, 256, (20, 9, 7, *channels), np.uint8)
    shown = pixels(first_preview(images))
    np.testing.assert_array_equal(shown[..., :3] if channels else shown[..., 0], images[0])


@pytest.mark.parametrize(
    ("data", "options", "kind"),
    [
        (load_digits().data[:300], {}, "image"),
        (normals(80, 64), {}, "table"),
        (normals(80, 64).cumsum(axis=1), {}, "series"),
        (X[:, 0], {}, "table"),
        (X, {"items": pd.Series([f"text {n}" for n in range(60)], index=range(60, 0, -1))}, "text"),
        (X, {"items": np.zeros((60, 5, 5))}, "image"),
        (X, {"items": ["gone.png"] * 60, "preview": "image"}, "error"),
        (rbf(X, X), {"kernel": "precomputed"}, "table"),
    ],
)
def test_previews_suit_the_data(data, options, kind):
    assert first_preview(data, **options)["kind"] == kind


def test_image_paths_become_thumbnails(tmp_path):
    Image.new("RGB", (640, 320), "red").save(path := tmp_path / "photo.png")
    assert pixels(first_preview(X, items=[str(path)] * 60)).shape[:2] == (64, 128)


def test_a_table_preview_stresses_what_is_unusual():
    wine = load_wine(as_frame=True).data.assign(cork=["screw"] + ["cork"] * 177)
    wine.loc[0, ["proline", "hue"]] = 2500, 0.1
    rows = first_preview(wine)["rows"]
    unusual = {row["name"]: (row["text"], row["unusual"]) for row in rows if row["unusual"]}
    assert unusual == {
        "proline": ("2500", "high"),
        "hue": ("0.1", "low"),
        "cork": ("screw", "rare"),
    }


def test_images_keep_their_colours_depth_and_mask():
    dull = np.random.default_rng(0).integers(100, 120, (20, 5, 5, 3), np.uint8)
    np.testing.assert_array_equal(pixels(first_preview(dull))[..., :3], dull[0])
    deep = Image.fromarray(np.array([[0, 20_000, 60_000]], np.uint16))
    assert pixels(first_preview(X, items=[deep] * 60))[0, :, 0].tolist() == [0, 85, 255]
    masked = normals(20, 25).reshape(20, 5, 5)
    masked[:, 0, 0] = np.nan
    assert pixels(first_preview(masked)).shape[:2] == (5, 5)


def test_a_missing_item_says_so_and_does_not_decide_the_kind():
    for gap in (None, np.nan, pd.NA):
        browser = Browser(ck.SelectionWidget(X, items=[gap, *np.zeros((59, 5, 5))]))
        kinds = [browser.ask("card", row=row)["preview"]["kind"] for row in (0, 1)]
        assert kinds == ["absent", "image"]


def test_a_jpeg_is_decoded_no_larger_than_it_is_shown(tmp_path, monkeypatch):
    Image.new("RGB", (4000, 2000), "red").save(path := tmp_path / "photo.jpg")
    widths, load = set(), JpegImagePlugin.JpegImageFile.load
    monkeypatch.setattr(
        JpegImagePlugin.JpegImageFile, "load", lambda image: widths.add(image.width) or load(image)
    )
    browser = Browser(ck.SelectionWidget(X, items=[path] * 60))
    assert pixels(browser.ask("card", row=0)["preview"]).shape[:2] == (64, 128)
    assert widths == {500}
    assert pixels(browser.ask("enlarge", row=0)).shape[:2] == (640, 1280)


def test_a_long_text_and_a_wide_row_open_whole():
    text = "word " * 1000
    assert Browser(ck.SelectionWidget(X, items=[text] * 60)).ask("enlarge", row=0)["text"] == text
    wine = load_wine(as_frame=True).data
    assert list(entries(Browser(ck.SelectionWidget(wine)).ask("enlarge", row=0))) == list(wine)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_a_kept_gap_shows_as_missing_and_never_as_its_filling(form):
    holed = X.copy()
    holed[0, 1] = np.nan
    shown = entries(first_preview(form(holed), missing="keep"))
    assert shown == {"column 0": "0.1257", "column 1": None, "column 2": "0.6404"}


def test_weights_decide_what_is_unusual_and_are_no_feature():
    table = pd.DataFrame({"size": X[:, 0], "kind": ["a", "b"] * 30, "count": [1, 99] * 30})
    rows = first_preview(table, weights="count")["rows"]
    assert [(row["name"], row["unusual"]) for row in rows] == [("size", None), ("kind", "rare")]


def test_an_ordered_class_shows_by_its_name():
    cut = pd.Categorical(["good", "fair"] * 30, ["fair", "good"], ordered=True)
    table = pd.DataFrame({"size": X[:, 0], "cut": cut})
    assert entries(first_preview(table, ordinal=True))["cut"] == "good"


def test_an_embedding_shows_as_the_text_or_the_picture_beside_it(tmp_path):
    table = pd.DataFrame({"vector": list(normals(60, 8)), "user": [f"u{n}" for n in range(60)]})
    assert entries(first_preview(table, features="vector")) == {"vector": "8 values"}
    table["review"] = [f"It was good, number {n}" for n in range(60)]
    assert entries(first_preview(table, features="vector")) == {"vector": "8 values"}
    assert first_preview(table, text="drop")["text"] == "It was good, number 0"
    Image.new("RGB", (8, 8)).save(path := tmp_path / "photo.png")
    assert first_preview(table.assign(file=[str(path)] * 60))["kind"] == "image"


def test_a_table_with_gaps_previews_as_a_series():
    table = pd.DataFrame(X).astype("Float64")
    table.iloc[0, 1] = pd.NA
    assert first_preview(table, missing="keep", preview="series")["values"][1] is None
