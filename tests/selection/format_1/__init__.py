"""The data behind the files in this folder, which release 0.1.0 wrote. Neither may ever change."""

import datetime as dt
import io

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from scipy import sparse

ROWS = 48
N = np.arange(ROWS)
# Unlike a Generator, a RandomState promises the same stream in every version of numpy.
X = np.random.RandomState(0).randint(-999, 1000, (ROWS, 60)) / 100
PLAIN = pd.DataFrame(X[:, :2], columns=["a", "b"])
CLASSES = pa.array(["x", "y", None, "z"] * 12).dictionary_encode()
NANOSECONDS = pd.to_datetime(N * N % 47 * 10**15 + 123, unit="ns")
FAR_DATES = [dt.datetime(2020, 1, 1 + n % 28) if n % 5 else dt.datetime(9999, 12, 31) for n in N]


def cycled(*values):
    return [values[n * n % 13 % len(values)] for n in N]


def arrow(**columns):
    return pa.table({"a": X[:, 0], "b": X[:, 1], **columns})


def reread(frame, **format):
    return pd.read_csv(io.StringIO(frame.to_csv(index=False, **format)))


GAPS = PLAIN.assign(a=PLAIN.a.mask(N % 7 == 0), kind=cycled("x", None, "y", "z"), empty=np.nan)

#: For each file: the data, and the options that it was selected with.
CASES = {
    "gaps": (GAPS, {}),
    "gaps-in-an-array": (GAPS[["a", "empty", "b"]].to_numpy(), {"scale": "std"}),
    "code-for-missing": (PLAIN.assign(a=PLAIN.a.mask(N % 8 == 0, -9999)), {}),
    "spellings": (
        PLAIN.assign(paid=cycled("cash", "Cash", "cash ", "cash\xa0", "caf\xe9", "cafe\u0301")),
        {},
    ),
    "quantities-as-text": (PLAIN.assign(price=cycled("51 EUR", "7 EUR", "12 EUR")), {}),
    "dates-as-text": (PLAIN.assign(day=cycled("2024-01-03", "2024-02-01", "2024-03-09")), {}),
    "semicolons": (reread(pd.DataFrame({"a": N % 3, "b": N % 4}), sep=";"), {}),
    "semicolons-and-decimal-commas": (reread(PLAIN, sep=";", decimal=","), {}),
    "tabs-and-decimal-commas": (reread(PLAIN, sep="\t", decimal=","), {}),
    "units-row": (pd.DataFrame({"dose": ["mg", *["1"] * 47], "b": X[:, 1]}), {}),
    "unnamed-column-in-polars": (pl.read_csv(io.StringIO(PLAIN.to_csv())), {}),
    "unnamed-column-in-arrow": (arrow(**{"": N}), {}),
    "unnamed-column-as-labels": (
        pl.DataFrame({"": N % 2, "a": X[:, 0], "b": X[:, 1]}),
        {"labels": "data", "class_local": True},
    ),
    "ids": (PLAIN.assign(customer_id=N, remark=[f"note {n}" for n in N], row=N), {}),
    "named-ids": (PLAIN.assign(customer_id=N), {"features": ["customer_id", "b"]}),
    "vectors-beside-the-features": (PLAIN.assign(vector=list(X[:, 2:10])), {"features": ["a"]}),
    "tuples": (PLAIN.assign(place=cycled((1.0, 2.0), (3.0, 4.0), (0.0, 9.0))), {}),
    "ordered-categories": (
        PLAIN.assign(size=pd.Categorical(cycled("M", "S", "L"), ["S", "M", "L"], ordered=True)),
        {},
    ),
    "polars-enum": (
        pl.DataFrame({"a": X[:, 0], "size": cycled("M", "S", None, "L")}).cast(
            {"size": pl.Enum(["S", "M", "L"])}
        ),
        {},
    ),
    "dictionary-nulls": (arrow(kind=CLASSES), {}),
    "dictionary-nulls-as-label-column": (
        arrow(kind=CLASSES),
        {"labels": "kind", "class_local": True},
    ),
    "dictionary-nulls-as-labels": (
        PLAIN,
        {"labels": pa.chunked_array([CLASSES]), "class_local": True},
    ),
    "record-batch": (arrow(kind=CLASSES).to_batches()[0], {}),
    "arrow-backed-pandas": (
        arrow(kind=CLASSES, day=FAR_DATES).to_pandas(types_mapper=pd.ArrowDtype),
        {},
    ),
    "arrow-backed-durations": (
        arrow(wait=pa.array(N * N * 7_654_321, pa.duration("ns"))).to_pandas(
            types_mapper=pd.ArrowDtype
        ),
        {},
    ),
    "nanoseconds": (PLAIN.assign(time=NANOSECONDS), {}),
    "nanoseconds-in-arrow": (arrow(time=NANOSECONDS.tz_localize("Asia/Tokyo")), {}),
    "year-9999": (PLAIN.assign(day=np.array(FAR_DATES, "datetime64[us]")), {}),
    "year-9999-in-polars": (
        pl.DataFrame({"a": X[:, 0], "day": [each.date() for each in FAR_DATES]}),
        {},
    ),
    "durations-and-booleans": (
        PLAIN.assign(wait=pd.to_timedelta(N * N % 31, "h"), late=cycled(True, False, None, True)),
        {},
    ),
    "wide": (pd.DataFrame(X), {}),
    "panel": (PLAIN.assign(year=1950 + N % 12, country=np.repeat(list("ABCD"), 12)), {}),
    "sparse-counts": (sparse.csr_array((X[:, :20] // 4).clip(0)), {"labels": N % 3}),
    "dask": (da.from_array(X[:, :3], chunks=(20, 3)), {"scale": "std"}),
}
