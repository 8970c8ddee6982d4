import numpy as np
import pandas as pd


def customers(rows=1500, seed=0):
    """A table, and predictions that are mostly wrong for new customers on the monthly plan."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "plan": random.choice(["monthly", "yearly", "<b>life"], rows),
            "tenure": random.integers(0, 60, rows),
            "bill": random.normal(50, 10, rows).round(2),
            "churn": random.choice(["yes", "no"], rows),
        },
        index=np.arange(rows) + 1000,
    )
    planted = (table.plan == "monthly") & (table.tenure < 20)
    return table, flipped(table.churn, random.random(rows) < np.where(planted, 0.8, 0.05))


def flipped(labels, wrong):
    return np.where(wrong == (np.asarray(labels) == "yes"), "no", "yes")
