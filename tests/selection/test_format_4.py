"""The example of the present format, which has every way to read a column."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import critickit as ck
from tests.selection.format_1 import N, X, cycled
from tests.selection.format_3 import AMOUNTS, DAYS, prose

FORMAT_4 = Path(__file__).with_name("format-4.json")
#: The data of format-4.json. Neither may ever change.
TABLE = pd.DataFrame(
    {
        "rownames": N + 1,
        "depth": np.where(N % 9, X[:, 0], -9999),
        "spent": np.exp(X[:, 1]),
        "price": [f"{each:,} €".replace(",", ".") for each in AMOUNTS],
        "born": (DAYS - pd.to_timedelta(9000 + N * 400, "D")).strftime("%d/%m/%y"),
        "at": [f"{n % 24}:{n:02}" for n in N],
        "age": ["?", *map(str, N[1:] % 31)],
        "late": cycled(" true", "FALSE"),
        "paid": cycled("cash", "Cash ", "card", ""),
        "size": pd.Categorical(cycled("M", "S", "L"), ["S", "M", "L"], ordered=True),
        "kind": cycled("plain", "Plain", "fancy"),
        "note": [f"{text} {n}" for n, text in enumerate(prose("fire", "bill", "late", "card"))],
    }
).reindex([*N[:20], -1, *N[20:]])


def test_the_file_opens_whole_and_nothing_is_fitted_again(monkeypatch):
    monkeypatch.setattr("critickit.data.schema.CONVERTERS", ())
    monkeypatch.setattr("critickit.data.scaling.RobustScale.fit", None)
    saved, sel = json.loads(FORMAT_4.read_text()), ck.Selection.load(FORMAT_4, TABLE)
    assert (saved["version"], saved["data"]["dropped"], sel.step) == (4, "20", saved["cursor"])
    assert sel.history.action.values.tolist() == [step["action"] for step in saved["steps"]]
    sel.add_prototypes()  # in place of the undone step, which it must repeat
    assert sel.history.position[-1] == saved["steps"][-1]["position"]
    assert sel.history.gain[-1] == pytest.approx(saved["steps"][-1]["gain"], rel=1e-4)
