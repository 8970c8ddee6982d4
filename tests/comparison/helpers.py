import warnings

import numpy as np
import pandas as pd

from critickit import DataWarning, compare
from critickit.comparison.compare import result_of, run_comparison
from critickit.comparison.pairs import ComparisonOptions
from critickit.report import silenced


def table(rows=200, seed=0):
    """Two linked numbers, a class, and a number that is sometimes missing."""
    random = np.random.default_rng(seed)
    size = random.normal(size=rows)
    return pd.DataFrame(
        {
            "size": size,
            "price": 100 + 10 * size + 4 * random.normal(size=rows),
            "paid": random.choice(["cash", "card", "app"], rows),
            "tip": np.where(random.random(rows) < 0.05, np.nan, random.exponential(size=rows)),
        }
    )


def two_tables(rows=200):
    return table(rows, seed=0), table(rows, seed=1)


def quietly(before, after, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)
        return compare(before, after, **options)


def examined(before, after, **options):
    """The result, and by column the statements that its words are made from."""
    with silenced():
        found = run_comparison(before, after, ComparisonOptions(**options))
    return result_of(found), {c.name: [each.said for each in c.findings] for c in found.columns}


def figures(said):
    """Its kind, and the values of its facts: those after, and then those before."""
    return said.kind, [fact.value for fact in said.facts]


def text(result, feature):
    return result.text.sel(feature=feature).item()


def changed(result):
    return result.feature.values[result.feature_p_value.values <= 0.05].tolist()
