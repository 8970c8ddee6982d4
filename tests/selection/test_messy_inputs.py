"""Mistakes that are easy to make, and types that are easy to forget."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.metrics import pairwise

import critickit as ck
from tests.selection.helpers import normals, picks, picks_of, positions, rbf, summary

X = normals()
FRAME = pd.DataFrame(X, columns=list("abc"))
HOURS = pd.date_range("2024-01-01", periods=60, freq="h", tz="Asia/Tokyo")


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_ordinary_tables_raise_no_warning(load):
    sel = summary(load(as_frame=True).frame, labels="target")
    assert sel.criticisms.attrs["warnings"] == ""


@pytest.mark.parametrize(
    "index",
    [
        HOURS,
        pd.period_range("2020-01", periods=60, freq="M"),
        pd.date_range("2024", periods=60).date,
    ],
)
def test_a_date_from_a_result_finds_its_row(index, tmp_path):
    sel = summary(
        FRAME.set_axis(index).set_axis(["a", 1, ("b", 2)], axis=1), labels=pd.cut(X[:, 0], 3)
    )
    for sample in (sel.prototypes["sample"][0], sel.prototypes.to_dataframe().index[0]):
        assert sel.explain(sample).attrs["position"] == positions(sel.prototypes)[0]
    for table in (sel.prototypes, sel.explain(index[3])):
        table.to_netcdf(tmp_path / "table.nc")
        xr.testing.assert_equal(xr.load_dataset(tmp_path / "table.nc"), table)


def test_a_time_without_its_zone_is_refused():
    with pytest.raises(ValueError, match="no time zone"):
        ck.Selection(FRAME.set_axis(HOURS)).pick("2024-01-01 12:00:00")


@pytest.mark.parametrize("sign", [1, -1])
def test_distances_are_no_kernel(sign):
    with pytest.raises(ValueError, match="as distances would"):
        ck.Selection(X, kernel=lambda a, b: sign * pairwise.euclidean_distances(a, b))


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (X, {"kernel": pairwise.sigmoid_kernel}, "not positive semi-definite"),
        (np.vstack([X, X]), {"kernel": ck.kernels.RBF(gamma=1e4)}, "too narrow"),
        (X, {"kernel": ck.kernels.RBF(gamma=1e-19)}, "too wide"),
        (X, {"labels": X[:, 0], "class_local": True}, "60 classes in 60 rows"),
    ],
)
def test_a_doubt_is_named(data, options, words):
    with pytest.warns(ck.DataWarning, match=words):
        ck.Selection(data, **options)


@pytest.mark.parametrize(
    "column",
    [
        {"user_id": [str(1000 + n) for n in range(60)]},
        {"code": [f"{n:05}" for n in range(60)]},
        {"release": [f"1.2.{n}" for n in range(60)]},
    ],
)
def test_digits_that_name_a_row_are_left_out(column):
    assert picks(FRAME.assign(**column)) == picks(FRAME)


@pytest.mark.parametrize("form", ["{},5", "{}\xa0200", "{}.234,50", "${}", "{}%"])
def test_formatted_numbers_among_blanks_are_numbers(form):
    typed = FRAME.assign(z=["", *map(form.format, (1, 2, 7))] * 15)
    assert picks(typed) == picks(FRAME.assign(z=[np.nan, 1, 2, 7] * 15))


def test_equivalent_forms_give_the_same_picks():
    expected = picks(FRAME)
    assert picks(FRAME.assign(z=[0.1 + 0.2, 0.3] * 30)) == expected
    assert picks(FRAME.assign(a=[Decimal(X[0, 0]), *X[1:, 0]])) == expected
    assert picks(sparse.dok_matrix(X), scale="std") == picks(FRAME, scale="std")
    table = FRAME.assign(kind=np.arange(60) % 2)
    assert picks(table, labels=table.kind) == expected


def test_a_coordinate_as_labels(tmp_path):
    data = xr.DataArray(X, dims=["row", "column"], coords={"kind": ("row", ["a", "b"] * 30)})
    sel = summary(data, labels="kind", class_local=True)
    assert picks_of(sel) == picks(X, labels=[0, 1] * 30, class_local=True)
    sel.save(tmp_path / "work.json")
    assert picks_of(ck.Selection.load(tmp_path / "work.json", data)) == picks_of(sel)


SPECTRA = xr.DataArray(X, dims=["row", "nm"], coords={"nm": [400, 500, 600]})
IMAGES = xr.DataArray(normals(60, 9).reshape(60, 3, 3), dims=["row", "y", "x"])
GRAM = pd.DataFrame(rbf(X, X))
CODES = FRAME.assign(z=pd.Categorical(["1", "2"] * 30))


@pytest.mark.parametrize(
    ("data", "options", "new"),
    [
        (SPECTRA, {}, SPECTRA[:, ::-1]),
        (IMAGES, {}, IMAGES.transpose("row", "x", "y")),
        (GRAM, {"kernel": "precomputed"}, GRAM.iloc[:, ::-1]),
        (FRAME, {"features": list("cab")}, X),
        (CODES, {}, CODES.astype({"z": str})),
        (FRAME, {}, FRAME.iloc[0]),
        (FRAME, {}, FRAME.iloc[0].to_dict()),
    ],
)
def test_new_rows_line_up_with_the_data(data, options, new):
    sel = summary(data, **options)
    found = sel.assign(new).distance
    np.testing.assert_allclose(found, sel.assign().distance[: len(found)], atol=1e-7)


def test_channels_first_is_not_channels_last():
    images = normals(30, 48).reshape(30, 4, 4, 3)
    with pytest.raises(ValueError, match=r"shaped \(4, 4, 3\)"):
        summary(images).assign(images.transpose(0, 3, 1, 2))
