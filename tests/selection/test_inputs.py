"""Data as people have it gives the result of clean data, or a message that names the cause."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from scipy import sparse

import critickit as ck
from tests.selection.helpers import normals, picks, picks_of, positions, rbf, summary

X = np.round(normals(80, 4) * 20)
NAMES = ["a.b", "c[0]", "<b>重さ</b>", "e f"]
FRAME = pd.DataFrame(X, columns=NAMES)


def read_only(array):
    array = array.copy()
    array.setflags(write=False)
    return array


@pytest.mark.parametrize("scale", [None, "std"])
@pytest.mark.parametrize(
    "data",
    [
        X.tolist(),
        X.astype(np.float32),
        X.astype(np.int8),
        X.astype(object),
        X.reshape(80, 2, 2),
        read_only(X),
        np.asfortranarray(X),
        sparse.coo_matrix(X),
        FRAME,
        FRAME.astype("Int64"),
        FRAME.to_dict("list"),
        FRAME.to_dict("records"),
        pd.DataFrame(X),
        pl.DataFrame(X, schema=NAMES),
        xr.DataArray(X, dims=["row", "column"]),
        xr.Dataset({"one": ("row", X[:, 0]), "rest": (("column", "row"), X[:, 1:].T)}),
    ],
    ids=lambda data: type(data).__name__,
)
def test_every_container_gives_the_same_picks(data, scale):
    sel = summary(data, scale=scale)
    assert picks_of(sel) == picks(X, scale=scale)
    xr.testing.assert_allclose(sel.assign(data), sel.assign(), atol=1e-6)


@pytest.mark.parametrize("series", [pd.Series, pl.Series, xr.DataArray, list])
def test_one_column(series):
    column = normals(50, 1)[:, 0]
    assert picks(series(column)) == picks(column)


def test_the_input_is_neither_changed_nor_relied_on():
    data = X.copy()
    sel = ck.Selection(data, scale="std")
    np.testing.assert_array_equal(data, X)
    data[:] = 0
    sel.add_prototypes(5)
    assert positions(sel.prototypes) == picks(X, scale="std")[:5]


@pytest.mark.parametrize("engine", ["h5netcdf", "scipy"])
@pytest.mark.parametrize(
    "index",
    [
        pd.Index([f"row-{number}" for number in range(80)]),
        pd.date_range("2024-01-01", periods=80),
        pd.Index(np.arange(80)[::-1] * 10),
    ],
)
def test_results_carry_the_index_and_save_to_netcdf(index, engine, tmp_path):
    sel = summary(FRAME.set_axis(index), labels=["x", "y"] * 40)
    assert list(sel.prototypes.to_dataframe().index) == list(index[positions(sel.prototypes)])
    sel.exclude(index[2])
    assert sel.history.position[-1] == 2
    tables = [sel.prototypes, sel.criticisms, sel.history, sel.inspect(7), sel.assign()]
    for table in (*tables, sel.witness.to_dataset(), sel.explain(index[4])):
        table.to_netcdf(tmp_path / "table.nc", engine=engine)
        xr.testing.assert_equal(xr.load_dataset(tmp_path / "table.nc", engine=engine), table)


def test_a_multiindex_and_repeated_index_values():
    index = pd.MultiIndex.from_product([["a", "b"], range(40)], names=["label", "number"])
    sel = summary(FRAME.set_axis(index), labels=np.arange(80) % 2)
    sel.exclude(("b", 3))
    assert sel.history.position[-1] == 43
    assert list(sel.assign().to_dataframe().index) == list(index)
    for ambiguous in (sel, ck.Selection(FRAME.set_axis(["a", "b"] * 40))):
        with pytest.raises(ValueError, match=r"ambiguous.*position="):
            ambiguous.pick("a")


def test_labels_may_name_a_column_of_two_levels(tmp_path):
    classes = ("u", "v") * 40
    table = pd.concat({"size": FRAME, "kind": pd.DataFrame({"name": classes}, FRAME.index)}, axis=1)
    named = summary(table, labels=("kind", "name"), class_local=True)
    given = summary(FRAME, labels=classes, class_local=True)
    xr.testing.assert_equal(named.prototypes, given.prototypes)
    named.save(tmp_path / "named.json")
    loaded = ck.Selection.load(tmp_path / "named.json", table)
    xr.testing.assert_equal(loaded.prototypes, named.prototypes)
    with pytest.raises(ValueError, match="no column"):
        ck.Selection(table, labels=("kind", "nmae"))


def with_gap(data, gap):
    data = data.copy()
    (data.iloc if isinstance(data, pd.DataFrame) else data)[[3, 9], 1] = gap
    return data


@pytest.mark.parametrize(
    "data",
    [
        with_gap(X, np.nan),
        with_gap(X.astype(object), None).tolist(),
        with_gap(np.ma.array(X.astype(int)), np.ma.masked),
        with_gap(pd.DataFrame(X).astype("Int64"), pd.NA),
        sparse.csr_array(with_gap(X, np.nan)),
        pl.DataFrame(with_gap(X, np.nan), schema=list("0123")).fill_nan(None),
        pd.DataFrame(with_gap(X, np.nan)).pipe(
            lambda f: f.assign(**{"1": pd.to_datetime(f.pop(1), unit="D")})
        ),
    ],
    ids=lambda data: type(data).__name__,
)
def test_incomplete_rows_are_dropped_with_one_warning(data):
    with pytest.warns(ck.DataWarning, match="2 of 80 rows .* in '?1") as caught:
        sel = summary(data, scale="std", missing="drop")
    assert [warning.filename.endswith("helpers.py") for warning in caught] == [True]
    kept = np.delete(np.arange(80), [3, 9])
    assert picks_of(sel) == kept[picks(X[kept], scale="std")].tolist()
    assert "Dropped 2" in sel.prototypes.attrs["warnings"]
    with pytest.raises(ValueError, match="position 3 was dropped"):
        sel.pick(position=3)
    with pytest.raises(ValueError, match="missing='drop'"):
        ck.Selection(data, missing="raise")


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_an_empty_column_is_left_out(form):
    data = form(np.insert(X, 2, np.nan, axis=1))
    sel = summary(data, scale=None)
    assert "Left out column 2: it holds no values." in sel.witness.attrs["notes"]
    assert picks_of(sel) == picks(X)
    xr.testing.assert_allclose(sel.assign(data), sel.assign())


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (with_gap(X, np.inf), {"missing": "raise"}, "inf in 2 rows of column 1"),
        (with_gap(FRAME, -np.inf), {"missing": "raise"}, r"-inf .*c\[0\]"),
        (X + 1j, {}, "data .*complex"),
        (FRAME.assign(z=1j), {"features": ["z"]}, "'z' .*complex"),
        (X[:0], {}, "data has no rows"),
        (FRAME[:0], {}, "data has no rows"),
        ([[1, 2], [3]], {}, "data differ in length"),
        (X, {"labels": [0, 1]}, "labels .* 80 rows"),
        (FRAME, {"features": ["A.B"]}, r"features.*mean 'a\.b'"),
        (FRAME, {"labels": "ef"}, "labels.*mean 'e f'"),
        (FRAME, {"labels": "e f", "features": NAMES}, "cannot also be"),
        (X, {"scale": "STD"}, "scale.*mean 'std'"),
        (X, {"class_local": True}, "needs labels"),
        (X, {"kernel": "laplace"}, "mean 'laplacian'"),
        (X, {"kernel": lambda a, b: a @ b.T * np.nan}, "kernel '<lambda>' returned NaN"),
        (X, {"kernel": lambda a, b: a.sum(axis=1)}, "kernel '<lambda>' returned shape"),
        (X, {"kernel": lambda a, b: a[:, :1] @ b[:, 1:2].T}, "'<lambda>' is not symmetric"),
        (np.triu(np.ones((5, 5))), {"kernel": "precomputed"}, "precomputed.*symmetric"),
        (1 - np.eye(5), {"kernel": "precomputed"}, "precomputed.*distances"),
        (X, {"kernel": "precomputed"}, "precomputed.*square"),
        (np.broadcast_to(1, (40_000, 40_000)), {"kernel": "precomputed"}, "at most 30,000"),
        (np.broadcast_to(1, (3_000_000, 2)), {"subsample": None}, "subsample='auto'"),
    ],
)
def test_unusable_input_is_refused_by_name(data, options, words):
    with pytest.raises(ValueError, match=words):
        ck.Selection(data, **options)


def test_a_misspelt_option_and_a_file_name_get_advice():
    with pytest.raises(TypeError, match="mean 'labels'"):
        ck.Selection(X, label=[0] * 80)
    with pytest.raises(TypeError, match="reads no files"):
        ck.Selection("penguins.csv")


@pytest.mark.parametrize("change", [lambda x: x * 1e7, lambda x: x * 1e-7, lambda x: x + 1e10])
@pytest.mark.parametrize("scale", [None, "std"])
def test_units_and_origin_do_not_matter(change, scale):
    assert picks(change(X), scale=scale) == picks(X, scale=scale)


@pytest.mark.parametrize("form", [lambda y: y[:, None], lambda y: y.astype(str), pl.Series])
def test_labels_in_any_form(form):
    labels = np.arange(80) % 3
    expected = picks(X, labels=labels, class_local=True)
    assert picks(X, labels=form(labels), class_local=True) == expected != picks(X)


def test_a_missing_label_drops_its_row_only_if_the_kernel_needs_it():
    labels = [None, "a", "b", "a"] * 20
    assert picks(X, labels=labels) == picks(X)
    with pytest.warns(ck.DataWarning, match="20 of 80 rows .* 'labels'"):
        ck.Selection(X, labels=labels, class_local=True)


@pytest.mark.parametrize("shape", [(30, 6, 5), (30, 6, 5, 3)])
def test_uint8_images_do_not_overflow(shape):
    images = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert picks(images) == picks(images.reshape(30, -1).astype(float))


@pytest.fixture
def mixed():
    return pd.DataFrame(
        {
            "grams": X[:, 0] * 1000,
            "day": pd.to_datetime(X[:, 1], unit="D"),
            "sold": X[:, 2] > 0,
            "colour": np.where(X[:, 3] > 0, "red", "blue"),
        }
    )


@pytest.mark.parametrize("form", [pd.DataFrame, lambda frame: pl.DataFrame(frame.to_dict("list"))])
def test_a_mixed_table(mixed, form):
    table = form(mixed.assign(remark=[f"note {n}" for n in range(80)], order_id=range(80)))
    sel = summary(table, scale="std")
    assert sel.witness.attrs["notes"].count("Left out column") == 2
    quantities = np.column_stack([X[:, :2], X[:, 2] > 0])
    standardised = (quantities - quantities.mean(axis=0)) / quantities.std(axis=0)
    assert picks_of(sel) == picks(np.column_stack([standardised, X[:, 3] > 0, X[:, 3] <= 0]))
    assert "Encoded 'colour' one-hot" in sel.witness.attrs["notes"]
    texts = sel.explain(0).text.to_series()
    assert texts["day"] == str(mixed.day[0].date())
    assert texts["colour"] == mixed.colour[0]
    assert texts["sold"] == str(mixed.sold[0])


def test_new_rows_are_matched_by_name(mixed):
    sel = summary(mixed)
    new = mixed.iloc[[5, 2], ::-1].assign(extra="ignored")
    xr.testing.assert_allclose(
        sel.assign(new), sel.assign().isel(sample=[5, 2]).assign_coords(position=("sample", [0, 1]))
    )
    with pytest.warns(ck.DataWarning, match="'colour' .*'green'"):
        assert sel.assign(new.assign(colour="green")).distance.min() >= 1
    with pytest.raises(ValueError, match="new: there is no column 'day'"):
        sel.assign(new.drop(columns="day"))
    with pytest.raises(ValueError, match="'day' holds number values"):
        sel.assign(new.assign(day=3))
    with pytest.raises(ValueError, match=r"new must hold rows shaped \(4,\)"):
        summary(X).assign(X[0])


def test_new_rows_bring_their_own_labels_to_the_class_local_witness(mixed):
    sel = summary(mixed, labels="colour", class_local=True)
    np.testing.assert_allclose(sel.assign(mixed[::-1]).witness[::-1], sel.witness, atol=1e-12)


def test_an_outlier_leaves_kernel_values_exact():
    data = normals(300)
    data[[5, 6], 1] = 1e9
    sel = ck.Selection(data, kernel=ck.kernels.RBF(gamma=0.3))
    np.testing.assert_allclose(sel.peek().kernel_mean, rbf(data, data).mean(axis=0), rtol=1e-12)


def test_a_sparse_matrix_stays_sparse():
    matrix = sparse.random_array((1200, 25_000), density=0.002, rng=0, format="csr")
    tracemalloc.start()
    ck.SelectionWidget(summary(matrix)).close()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1200 * 25_000 * 8 / 3


@pytest.mark.parametrize(
    "data", [[0, 0, 0, 5], np.ones((5, 2)), [[1, 7], [2, 7], [4, 7]], [[3.0, 4.0]], normals(20)]
)
@pytest.mark.parametrize("scale", [None, "std"])
def test_every_row_can_be_a_prototype(data, scale):
    sel = ck.Selection(data, scale=scale)
    sel.add_prototypes(len(data))
    assert sorted(positions(sel.prototypes)) == list(range(len(data)))
    assert np.isfinite(sel.history.gain).all()
    assert 0 <= sel.history.mmd2[-1] < 1e-14


def test_criticisms_stop_at_the_kernels_rank():
    with pytest.warns(ck.DataWarning, match="after 2 of 10 .*rank"):
        sel = summary(normals(50, 2), criticisms=10, kernel="linear")
    assert sel.criticisms.sizes["sample"] == 2


def test_where_only_copies_are_left_no_option_is_advised():
    with pytest.warns(ck.DataWarning, match=r"after 4 of 10 criticisms: .* a copy of a pick\.$"):
        sel = summary(np.repeat(normals(4), 9, axis=0), criticisms=10)
    assert sorted(sel.criticisms.position.values // 9) == [0, 1, 2, 3]


@pytest.mark.parametrize(("gamma", "fault"), [(1e3, "narrow"), (1e-9, "wide")])
def test_a_useless_bandwidth_warns_and_suggests_one(gamma, fault):
    suggestion = f"{ck.kernels.RBF().resolve(X).gamma:.3g}"
    with pytest.warns(ck.DataWarning, match=f"too {fault}.*gamma={suggestion}"):
        ck.Selection(X, kernel=ck.kernels.RBF(gamma=gamma))


def test_a_precomputed_kernel():
    data, new = normals(), normals(4, seed=1)
    direct, given = summary(data, kernel=rbf), summary(rbf(data, data), kernel="precomputed")
    assert picks_of(given) == picks_of(direct)
    xr.testing.assert_allclose(given.assign(rbf(new, data)), direct.assign(new))
