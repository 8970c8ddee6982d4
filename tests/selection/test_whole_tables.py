"""Gaps, weights, ranks and embeddings, through every method of a selection."""

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from scipy import sparse

import critickit as ck
from tests.selection.helpers import assert_same_bits, normals, numbers, picks_of, summary

N = np.arange(60)
GAPS = np.where(N[:, None] % [7, 11, 99] == [0, 3, -1], np.nan, normals())
TABLE = pd.DataFrame(GAPS, columns=list("abc")).assign(
    size=pd.Categorical(["L", None, "S", "M", "S"] * 12, list("SML"), ordered=True),
    vector=[None, *normals(59, 8, seed=1)],
    n=N % 4,
)
EVERYTHING = {"missing": "keep", "weights": "n", "ordinal": True}


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (TABLE, EVERYTHING),
        (pl.from_pandas(TABLE).cast({"size": pl.Enum(list("SML"))}), EVERYTHING),
        (GAPS, {"missing": "keep", "weights": N % 4}),
        (sparse.csr_array(GAPS), {"missing": "keep", "scale": "std"}),
        (da.from_array(GAPS, chunks=25), {"missing": "keep", "scale": "std", "weights": N % 4}),
    ],
    ids=["pandas", "polars", "numpy", "sparse", "dask"],
)
def test_the_options_reach_assign_the_code_and_the_file(data, options, tmp_path):
    sel = summary(data, 3, 1, **options)
    assert sel.witness.sizes["sample"] == 60
    xr.testing.assert_allclose(sel.assign(data), sel.assign(), atol=1e-6)

    weights = None if options is EVERYTHING else options.get("weights")
    sel.save(tmp_path / "work.json")
    loaded = ck.Selection.load(tmp_path / "work.json", data, weights=weights)
    namespace = {"data": data, "weights": weights}
    exec(sel.to_code(), namespace)
    for other in (loaded, namespace["sel"]):
        assert_same_bits(numbers(other), numbers(sel))


def test_a_file_notices_a_gap_that_has_moved(tmp_path):
    summary(TABLE, **EVERYTHING).save(tmp_path / "work.json")
    with pytest.raises(ValueError, match="values differ"):
        ck.Selection.load(tmp_path / "work.json", TABLE.fillna({"a": TABLE.a.mean()}))


def test_explain_says_missing():
    sel = summary(TABLE, **EVERYTHING)
    found = sel.explain(0).to_dataframe()
    assert found.text[["a", "size", "vector"]].tolist() == ["missing", "L", "missing"]
    assert np.isnan(found.value["a"])
    assert np.linalg.norm(found.difference) == pytest.approx(sel.assign().distance[0])


def test_a_row_of_no_weight_is_never_picked():
    assert all(TABLE.n[picks_of(summary(TABLE, 20, 10, **EVERYTHING))] > 0)


def test_a_plain_polars_category_has_no_order():
    table = pl.DataFrame({"a": N, "kind": list("zxy") * 20}).cast({"kind": pl.Categorical})
    assert "Encoded 'kind' one-hot" in ck.Selection(table).witness.attrs["notes"]
