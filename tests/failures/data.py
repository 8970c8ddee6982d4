import re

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


def payments(rows=6000, seed=0):
    """Frauds are rare, and commonest in the east. The model misses most of those in the west."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"region": random.choice(["east", "west", "north"], rows), "age": random.choice(60, rows)}
    )
    fraud = random.random(rows) < np.where(table.region == "east", 0.1, 0.02)
    chance = np.where(fraud, np.where(table.region == "west", 0.9, 0.2), 0.01)
    table["fraud"] = np.where(fraud, "yes", "no")
    return table, flipped(table.fraud, random.random(rows) < chance)


def flipped(labels, wrong):
    return np.where(wrong == (np.asarray(labels) == "yes"), "no", "yes")


def titles(found):
    return [text.rpartition(": ")[0] for text in found.text.values]


def as_query(title):
    """Conditions on numbers, as pandas takes them."""
    query = re.sub(r"(\w+) from (\S+) to under", r"\2 <= \1 <", title)
    for words, sign in {",": " and", "at least": ">=", "under": "<", "is": "=="}.items():
        query = query.replace(words, sign)
    return query
