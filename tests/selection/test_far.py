"""Far criticisms, against their definition and on every kind of data."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

import critickit as ck
from critickit.selection import far_rows
from critickit.steps import snapshot
from tests.selection.helpers import assert_same_bits, normals, positions, rbf, summary
from tests.widgets.browser import Browser

X = np.r_[normals(300), 8 + normals(6, seed=1) / 10, [[0, -14, 0]]]


def far(data, count=3, prototypes=5, **options):
    sel = summary(data, prototypes, 0, **options)
    sel.add_criticisms(count, side="far")
    return sel


def test_gains_and_rows_follow_the_definition():
    sel, pairs = far(X), cdist(X, X)
    for number in range(3):
        picked = positions(sel.prototypes) + positions(sel.criticisms)[:number]
        distance = pairs[picked].min(axis=0)
        remoteness = np.sort(pairs)[:, 5].clip(0.6 * distance, distance)
        remoteness[distance < np.sort(distance)[-77]] = 0
        limit = np.sort(remoteness)[-11]
        reach = np.minimum(0.9 * pairs[remoteness < limit].min(axis=0), limit)
        gains, sizes = np.zeros(len(X)), np.ones(len(X))
        for c in np.flatnonzero(remoteness >= limit):
            for i in np.flatnonzero(remoteness >= limit):
                if i != c and pairs[c, i] < max(min(reach[[c, i]]), min(distance[[c, i]]) / 4):
                    gains[c] += distance[i] ** 2 - pairs[c, i] ** 2
                    sizes[c] += 1
        if not gains.any():
            gains = distance**2
        gains[picked] = sizes[picked] = np.nan
        seen, pick = sel.inspect(6 + number), sel.criticisms.isel(sample=number)
        np.testing.assert_allclose(seen.gain, gains, atol=1e-9)
        np.testing.assert_array_equal(seen.rows, sizes)
        assert pick.position == np.nanargmax(gains.round(9))
        assert (pick.gain, pick.rows) == (seen.gain[pick.position], sizes[pick.position])


@pytest.mark.parametrize(("columns", "outliers"), [(5, 12), (10, 25), (30, 18)])
def test_five_tight_groups_beat_thirty_outliers_that_lie_farther_out(columns, outliers):
    ways = normals(35, columns, seed=1)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    groups = np.repeat(10 * ways[:5], 12, axis=0) + normals(60, columns, seed=2) / 5
    found = far(np.r_[groups, outliers * ways[5:], normals(4000, columns)], 6, 12).criticisms
    assert sorted(found.position.values[:5] // 12) == [0, 1, 2, 3, 4]
    assert set(found.rows.values[:5]) <= {12, 13}


def test_a_rare_digit_beats_the_fringes_of_the_common_ones():
    values, digits = load_digits(return_X_y=True)
    shown = 0
    for digit in range(10):
        kept = np.union1d(np.flatnonzero(digits != digit), np.flatnonzero(digits == digit)[::11])
        shown += digit in digits[kept][positions(far(values[kept], 6, 12).criticisms)]
    assert shown >= 6


@pytest.mark.parametrize("size", [8, 40])
def test_a_group_that_is_a_crowd_itself_is_still_far(size):
    data = np.r_[normals(400, 10), 4 + normals(size, 10, seed=1) / 2]
    sel = ck.Selection(data)
    sel.pick(position=0)
    sel.add_criticisms(1, side="far")
    assert sel.criticisms.position >= 400
    assert sel.criticisms.rows >= 8


def test_the_other_options_play_no_part():
    sel, expected = summary(X, 5, 0), far(X).criticisms
    peeked = sel.peek("criticism", side="far")
    sel.add_criticisms(3, side="far", regularizer="iterative", diversity=50)
    assert_same_bits([sel.criticisms, sel.inspect(6)], [expected, peeked])
    assert "rows" not in summary(X).criticisms


def test_it_is_overruled_undone_saved_and_replayed(tmp_path):
    sel = far(X, 1)
    first = sel.criticisms
    other = 300 + (positions(first)[0] == 300)
    sel.pick(position=other, instead=True)
    assert sel.criticisms.rows == 6
    assert 0 < sel.criticisms.gain.item() < first.gain.item()
    sel.undo()
    assert_same_bits([sel.criticisms], [first])
    sel.redo()
    sel.pick(position=306, role="criticism", side="far")
    sel.add_criticisms(2, side="far")
    sel.set_kernel(ck.kernels.RBF(gamma=0.5))
    sel.exclude(position=306)
    sel.refine()
    sel.save(tmp_path / "work.json")
    exec(sel.to_code(), names := {"data": X})
    for again in (ck.Selection.load(tmp_path / "work.json", X), names["sel"]):
        assert_same_bits([again.criticisms, again.inspect(8)], [sel.criticisms, sel.inspect(8)])


def test_weights_count_as_repeated_rows():
    weights = np.r_[np.arange(300) % 3, np.ones(6, int), 5]
    origins = np.repeat(np.arange(len(X)), weights)
    kernel = ck.kernels.RBF(gamma=0.3)
    weighted, repeated = (
        far(X, 2, 3, weights=weights, kernel=kernel),
        far(X[origins], 2, 3, kernel=kernel),
    )
    assert positions(weighted.criticisms) == origins[positions(repeated.criticisms)].tolist()
    np.testing.assert_allclose(weighted.criticisms.gain, repeated.criticisms.gain)
    scaled = far(X, 2, 3, weights=weights / 1000, kernel=kernel)
    assert positions(scaled.criticisms) == positions(weighted.criticisms)


@pytest.mark.parametrize("store", [sparse.csr_array, lambda x: da.from_array(x, chunks=(90, 3))])
def test_storage_changes_nothing(store):
    found, expected = far(store(X)).criticisms, far(X).criticisms
    assert positions(found) == positions(expected)
    np.testing.assert_array_equal(found.rows, expected.rows)


@pytest.mark.parametrize(
    "options",
    [
        {"kernel": "laplacian"},
        {"kernel": lambda a, b: rbf(a, b, 0.02)},
        {"kernel": "precomputed"},
        {"labels": np.arange(307) % 2, "class_local": True},
        {"subsample": 50},
    ],
)
def test_every_kernel_finds_the_group(options):
    data = rbf(X, X, 0.02) if options.get("kernel") == "precomputed" else X
    pick = far(data, 1, **options).criticisms
    assert (pick.position.item() in range(300, 306), pick.rows.item()) == (True, 6)


def test_of_many_far_rows_only_some_are_tried(monkeypatch):
    monkeypatch.setattr(far_rows, "WORK", 0)
    monkeypatch.setattr(far_rows, "FEWEST_TRIED", 4)
    sel = far(X, 1)
    assert sel.criticisms.rows == 6
    untried = 300 + int(sel.inspect(6).gain[300:306].isnull().argmax("sample"))
    assert "only a sample" in snapshot(sel).standing(untried).text
    sel.pick(position=untried, instead=True)
    assert sel.criticisms.gain > 500


def test_a_tiny_pool_for_a_large_target():
    pool, target = np.r_[normals(19), [[4, 0, 0]]], normals(3000, seed=1)
    found, matches = far(pool, 1, 3, target=target).criticisms, cdist(target, pool).argmin(axis=1)
    assert found.rows >= (matches == found.position.item()).sum() > 0


def test_lone_rows_come_last_and_copies_never():
    sel = summary([0.0] * 20 + [5.0, 12.0, -20.0], 1, 0)
    with pytest.warns(ck.DataWarning, match="3 of 4 criticisms: every other row is a copy"):
        sel.add_criticisms(4, side="far")
    assert positions(sel.criticisms) == [22, 21, 20]
    assert sel.criticisms.gain.values.tolist() == [400, 144, 25]
    assert "No two far rows lie together" in snapshot(sel).reason.text


def test_the_widget_says_how_many_rows_and_what_sets_them_apart():
    table = pd.DataFrame(normals(300), columns=list("abc"))
    table.iloc[:6] = table.iloc[:6] / 10 + [0, 9, 0]
    widget = ck.SelectionWidget(summary(table, 5, 0))
    browser = Browser(widget)
    browser.send("rule", side="far")
    browser.send("add_criticisms", count=1)
    (tile,) = browser["_criticisms"]["tiles"]
    assert (tile["rows"], tile["marks"][0][0], tile["marks"][0][1][:4]) == (6, "b", "high")
    assert sum(value for _, value in browser["_why"]["reason"]["claim"]["terms"]) == pytest.approx(
        widget.selection.criticisms.gain.item()
    )
    (widget.focused,) = widget.criticisms
    assert np.flatnonzero(browser["_lit"]["rows"]).tolist() == list(range(6))
    assert browser["_sample"]["details"]["spreads"][0]["name"] == "b"
    assert "stands for 6 rows. b is higher" in widget.selection.summary()
