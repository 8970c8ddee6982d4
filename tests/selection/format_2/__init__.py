"""The data behind the files in this folder, which are in format 2. Neither may ever change."""

import datetime as dt
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

from tests.selection import format_1
from tests.selection.format_1 import GAPS, PLAIN, N, X, cycled

PLANS = PLAIN.assign(plan=cycled("basic", "plus", "pro"), count=N % 3 + 1)
POLARS = pl.DataFrame(PLANS.to_dict("list"))
MOMENTS = pd.to_datetime(1_700_000_000_000 + N * N * 987_654_321 % 10**10, unit="ms")
TIMED = PLAIN.assign(time=pd.to_datetime(MOMENTS.astype(str)), wait=pd.to_timedelta(N * 1237, "ms"))
STATES = pd.DataFrame({"a": X.ravel()[:153], "state": [f"state {n % 51}" for n in range(153)]})
TIMES = [dt.time(n % 24, n) for n in N]
KEEP = {"missing": "keep"}


def titled(frame):
    return pd.read_csv(io.StringIO("Sales\n" + frame.to_csv(index=False)))


#: For each file: the data, and the options that it was selected with.
CASES = {
    **{name: case for name, case in format_1.CASES.items() if name != "unnamed-column-as-labels"},
    "kept-gaps": (GAPS, KEEP),
    "embedding-beside-text": (PLAIN.assign(v=list(X[:, 2:6]), t=[f"a b {n}" for n in N]), {}),
    "ranks": (format_1.CASES["polars-enum"][0], {"ordinal": True} | KEEP),
    "intervals": (PLAIN.assign(band=pd.qcut(PLAIN.a, 3)), {"ordinal": True}),
    "grades": (PLAIN.assign(grade=cycled("K", "pre-K", "1", "2")), {}),
    "postcodes": (PLAIN.assign(code=cycled("02134", "01002", "35233")), {}),
    "digits-as-categories": (PLAIN.assign(code=pd.Categorical(cycled("1", "2", "?"))), {}),
    "digits-named-like-an-id": (PLAIN.assign(shop_id=cycled("11", "12", "13")), {}),
    "strays-beside-the-features": (PLAIN.assign(age=["?", *N[1:]]), {"features": ["a", "b"]}),
    "placeholders-and-typos": (PLAIN.assign(plan=cycled("basic", "basci", "N/A", "?", "-")), {}),
    "title": (titled(PLAIN.assign(kind=["x", "y"] * 24)), {}),
    "polars-series-as-labels": (POLARS, {"labels": POLARS["plan"], "class_local": True}),
    "polars-series-as-weights": (POLARS, {"weights": POLARS["count"]}),
    "arrow-column-as-labels": (POLARS.to_arrow(), {"labels": POLARS.to_arrow()["plan"]}),
    "pandas-series-as-labels": (PLANS, {"labels": PLANS.plan, "weights": "count"}),
    "prices-as-labels": (PLAIN.assign(price=X[:, 2]), {"labels": "price"}),
    "row-numbers": (PLAIN.assign(rownames=N + 1), {}),
    "row-numbers-left-out": (PLAIN.assign(rownames=N + 1), KEEP),
    "row-numbers-alone": (pd.DataFrame({"rownames": N * N}), KEEP),
    "many-classes": (STATES, {}),
    "many-classes-by-name": (STATES, {"features": ["a", "state"]}),
    "few-times-of-day": (PLAIN.assign(at=cycled(*TIMES[:3])), {}),
    "times-of-day": (PLAIN.assign(at=TIMES), {}),
    "times-of-day-by-name": (pa.table({"a": X[:, 0], "at": TIMES}), {"features": ["a", "at"]}),
    "milliseconds-held-as-ns": (PLAIN.assign(time=MOMENTS.as_unit("ns")), {}),
    "milliseconds-held-as-us": (PLAIN.assign(time=MOMENTS.as_unit("us")), {}),
    "times-under-pandas-2.2": (TIMED, {}),
    "times-under-pandas-3.0": (TIMED, {}),
    "zone-in-polars": (pl.from_pandas(PLAIN.assign(time=MOMENTS.tz_localize("Asia/Tokyo"))), {}),
    "index-in-milliseconds": (PLAIN.set_axis(MOMENTS.as_unit("ms")), {}),
    "float32": (PLAIN.astype(np.float32), {}),
    "bytes": ((X[:, :8] + 10).astype(np.uint8), {"labels": (N % 2).tolist()}),
}
