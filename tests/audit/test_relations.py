"""Orders between two columns."""

import numpy as np
import pandas as pd

import critickit as ck


def test_columns_that_share_no_row_have_no_order():
    low, high = np.random.default_rng(0).uniform(1, 100, (2, 200))
    early = np.arange(200) < 100
    table = pd.DataFrame(
        {"low": np.where(early, low, np.nan), "high": np.where(early, np.nan, high)}
    )
    assert ck.Cleaning(table).findings.sizes["finding"] == 0
