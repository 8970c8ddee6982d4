"""Every count and local value, against its definition worked out on the full distance matrix."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.spatial import cKDTree
from scipy.special import psi

from critickit.core import ksg, neighbours, range_search
from critickit.core.counts import count_within, just_under
from critickit.core.neighbours import nearest
from critickit.core.spaces import Space
from critickit.core.window import Window
from critickit.information.neighbour_cache import NeighbourCache

KS = [1, 4]


def distances(points, window=None):
    """Infinite from a row to itself, and to the rows in its window."""
    times = window.times if window else np.arange(len(points))
    apart = np.abs(points[:, None] - points).max(axis=2)
    apart[np.abs(times[:, None] - times) <= (window.width if window else 0)] = np.inf
    return apart


@st.composite
def samples(draw):
    """x, y, z and a window. Rounding makes ties, and a far centre makes sums round."""
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    rows = draw(st.sampled_from([20, 97, 300]))
    decimals, centre = draw(st.sampled_from([0, 1, 15])), draw(st.sampled_from([0, 1e6]))
    x, y, z = (
        random.normal(size=(rows, draw(st.sampled_from([1, 1, 2, 5])))).round(decimals) + centre
        for _ in range(3)
    )
    width = draw(st.sampled_from([0, 0, 1, 7]))
    times = random.integers(1, 3, rows).cumsum()
    return x, y, z, Window(times, width) if width else None


@given(samples())
def test_the_search_finds_the_nearest_rows_outside_the_window(sample):
    x, _, _, window = sample
    found_at, found = nearest(x, 4, window)
    apart = distances(x, window)
    assert (found_at == np.sort(apart)[:, :4]).all()
    assert (np.take_along_axis(apart, found, axis=1) == found_at).all()
    assert (np.diff(np.sort(found)) > 0).all()


@settings(max_examples=25)
@given(samples(), st.sampled_from([1, 25]))
def test_bitsets_over_many_leaves_find_and_count_the_same_rows(sample, crowd):
    points, window = np.hstack(sample[:3]), sample[3]
    by_tree, apart = nearest(points, 4, window), distances(points, window)
    radii = np.stack([by_tree[0][:, -1], just_under(by_tree[0][:, 0])])
    with pytest.MonkeyPatch.context() as patch:
        for name, size in {"LEAF_ROWS": 70, "CUBES_AT_ONCE": 90, "CUBES_PER_TASK": 250}.items():
            patch.setattr(range_search, name, size)
        patch.setattr(neighbours, "_bitsets_win", lambda *_: True)
        patch.setattr(neighbours, "CROWD", crowd)
        by_bitsets, counts = nearest(points, 4, window), count_within(points, radii, window)
    assert (by_bitsets[0] == np.sort(apart)[:, :4]).all()
    assert (by_bitsets[1] == by_tree[1]).all()
    assert (np.take_along_axis(apart, by_bitsets[1], axis=1) == by_bitsets[0]).all()
    assert (counts == (apart <= radii[..., None]).sum(axis=2)).all()


def test_bitsets_are_chosen_only_where_the_data_fills_many_dimensions():
    cloud = np.random.default_rng(0).normal(size=(2000, 12))
    shapes = [cloud, cloud[:, :4], cloud[:, :1] + cloud / 1000, cloud.round()]
    assert [neighbours._bitsets_win(cKDTree(each), 3) for each in shapes] == [True, *[False] * 3]


@given(samples())
def test_ksg1(sample):
    x, y, _, window = sample
    local, dx, dy = (
        ksg.ksg1(Space(x), Space(y), KS, window),
        distances(x, window),
        distances(y, window),
    )
    for place, k in enumerate(KS):
        radius = np.sort(np.maximum(dx, dy))[:, [k - 1]]
        n_x, n_y = (dx < radius).sum(axis=1), (dy < radius).sum(axis=1)
        assert (local.counts["n_x"][place] == n_x).all()
        assert (local.counts["n_y"][place] == n_y).all()
        expected = psi(k) + psi(len(x)) - psi(n_x + 1) - psi(n_y + 1)
        assert local.mi[place] == pytest.approx(expected)


@given(samples())
def test_ksg2(sample):
    x, y, _, window = sample
    local, dx, dy = (
        ksg.ksg2(Space(x), Space(y), KS, window),
        distances(x, window),
        distances(y, window),
    )
    for place, k in enumerate(KS):
        n_x, n_y = (
            (side <= np.take_along_axis(side, local.neighbours[:, :k], 1).max(1)[:, None]).sum(1)
            for side in (dx, dy)
        )
        assert (local.counts["n_x"][place] == n_x).all()
        assert (local.counts["n_y"][place] == n_y).all()
        assert local.mi[place] == pytest.approx(psi(k) - 1 / k + psi(len(x)) - psi(n_x) - psi(n_y))


@given(samples())
def test_conditional(sample):
    x, y, z, window = sample
    local = ksg.in_cells(Space(x), Space(y), Space(z), KS, window)
    dx, dy, dz = (distances(side, window) for side in (x, y, z))
    for place, k in enumerate(KS):
        radius = np.sort(np.max([dx, dy, dz], axis=0))[:, [k - 1]]
        n_xz, n_yz, n_z = ((np.maximum(side, dz) < radius).sum(axis=1) for side in (dx, dy, dz))
        for name, expected in {"n_xz": n_xz, "n_yz": n_yz, "n_z": n_z}.items():
            assert (local.counts[name][place] == expected).all()
        expected = psi(k) + psi(n_z + 1) - psi(n_xz + 1) - psi(n_yz + 1)
        assert local.mi[place] == pytest.approx(expected)


@given(samples())
def test_ross_with_a_class_smaller_than_k(sample):
    x = sample[0]
    classes = np.r_[[3, 3], np.arange(len(x) - 2) % 2]
    local, dx = ksg.ross(Space(x), Space.of_classes(classes), KS), distances(x)
    for place, k in enumerate(KS):
        for row, label in enumerate(classes):
            size = (classes == label).sum()
            own_k = min(k, size - 1)
            m = (dx[row] <= np.sort(dx[row, classes == label])[own_k - 1]).sum()
            assert local.counts["n_x"][place, row] == m
            expected = psi(len(x)) - psi(size) + psi(own_k) - psi(m)
            assert abs(local.mi[place, row] - expected) < 1e-12


def test_plain_counts():
    x, y = map(Space.of_classes, np.array([[0, 0, 0, 1], [0, 0, 1, 1]]))
    local = ksg.in_cells(x, y, None, [3])
    assert local.mi[0] == pytest.approx(np.log([4 / 3, 4 / 3, 2 / 3, 2]))


@st.composite
def mixes(draw):
    """x, y and z, each of numbers, classes or both, and a window. Some classes are tiny."""
    *numbers, window = draw(samples())
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    spaces = []
    for values in numbers:
        classes = random.geometric(draw(st.sampled_from([0.3, 0.8])), len(values))
        kinds = [Space(values), Space.of_classes(classes), Space(values, classes)]
        spaces.append(draw(st.sampled_from(kinds)))
    return *spaces, window


def apart_in(spaces, window):
    """Infinite between classes too."""
    apart = distances(
        np.hstack([np.zeros((len(spaces[0]), 1)), *(s.numbers for s in spaces)]), window
    )
    for space in spaces:
        if space.classes is not None:
            apart[space.classes[:, None] != space.classes] = np.inf
    return apart


@settings(max_examples=120)
@given(mixes(), st.booleans())
def test_any_mix_of_numbers_and_classes(mix, conditional):
    x, y, z, window = mix
    known = [z] if conditional else [Space.empty(len(x))]
    local = ksg.in_cells(x, y, z if conditional else None, KS, window)
    whole = apart_in([x, y, *known], window)
    cellmates = np.isfinite(whole).sum(axis=1)
    for place, asked in enumerate(KS):
        k = np.minimum(asked, cellmates)
        radius = np.where(k > 0, np.sort(whole)[np.arange(len(x)), k - 1], 0)[:, None]
        n_xz, n_yz, n_z = (
            (
                apart_in(spaces, window) < (radius if any(s.dimensions for s in spaces) else np.inf)
            ).sum(1)
            for spaces in ([x, *known], [y, *known], known)
        )
        for found, expected in zip(
            local.counts.values(), (n_xz, n_yz, n_z)[: 2 + conditional], strict=False
        ):
            assert (found[place] == expected).all()
        if any(space.dimensions for space in (x, y, *known)):
            expected = np.where(k > 0, psi(k) + psi(n_z + 1) - psi(n_xz + 1) - psi(n_yz + 1), 0)
            assert (local.k[place] == k).all()
            assert ((local.neighbours != ksg.NO_ROW).sum(axis=1) == np.minimum(4, cellmates)).all()
        else:
            expected = np.log((cellmates + 1) * (n_z + 1) / (n_xz + 1) / (n_yz + 1))
        assert local.mi[place] == pytest.approx(expected)


@given(samples())
def test_ksg2_with_a_class_beside_numbers(sample):
    numbers, y, _, window = sample
    x = Space(numbers, np.r_[5, 4, 4, np.arange(len(y) - 3) % 2])
    local = ksg.ksg2(x, Space(y), [4], window)
    matrices = [apart_in([side], window) for side in (x, Space(y))]
    for row, found in enumerate(local.neighbours[:20]):
        expected, near = 0, found[found != ksg.NO_ROW]
        if k := len(near):
            sides = (matrix[row] for matrix in matrices)
            n_x, n_y = ((apart <= apart[near].max()).sum() for apart in sides)
            expected = psi(k) - 1 / k + psi(len(y)) - psi(n_x) - psi(n_y)
        assert local.mi[0, row] == pytest.approx(expected)


@given(mixes())
def test_the_neighbour_cache_gives_the_same_bits_as_a_search(mix):
    x, y, z, window = mix
    assume(z.dimensions)
    searched = ksg.in_cells(x, y, z, KS, window).mi.mean(axis=1)
    assert (NeighbourCache(y, z, window).local_mi(x, KS).mean(axis=1) == searched).all()


@pytest.mark.parametrize("columns", [1, 2])
def test_counts_are_exact_across_many_tasks(columns):
    points = np.random.default_rng(0).normal(size=(70_000, columns + 1))
    radius = nearest(points, 3)[0][:, -1]
    side = points[:, :columns]
    under, up_to = count_within(side, np.array([just_under(radius), radius]))
    for row in range(0, len(side), 233):
        apart = np.abs(side - side[row]).max(axis=1)
        assert under[row] == (apart < radius[row]).sum() - 1
        assert up_to[row] == (apart <= radius[row]).sum() - 1


def test_values_that_a_difference_cannot_tell_apart_are_all_counted():
    line = np.r_[-1.0, np.arange(50) * 1e-20, 5.0][:, None]
    counts = count_within(line, np.array([np.ones(52), just_under(np.ones(52))]))
    assert counts[:, 0].tolist() == [50, 0]
