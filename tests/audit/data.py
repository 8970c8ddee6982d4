"""Made-up data whose faults are known."""

import numpy as np
import pandas as pd

from critickit.auditing.auditing import examine
from critickit.data.reading import read
from critickit.report import Report


def parcels(rows=400, seed=0):
    """Sizes that predict each other, a class that follows them, a date and a column of noise."""
    random = np.random.default_rng(seed)
    large = random.random(rows) < 0.4
    size = np.exp(random.normal(0, 0.15, rows)) * np.where(large, 3, 1)
    day = random.integers(0, 700, rows)

    def measured(value):
        return (value * random.normal(1, 0.01, rows)).round(2)

    sent = pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D")
    return pd.DataFrame(
        {
            "length": measured(30 * size),
            "width": measured(20 * size),
            "height": measured(10 * size),
            "box": np.where(large, "crate", "carton"),
            "carrier": np.where(large, "freight", "post"),
            "sent": sent,
            "arrived": sent + pd.to_timedelta(random.integers(1, 6, rows), "D"),
            "noise": random.normal(size=rows),
        }
    )


def blobs(rows=300, columns=5, classes=3, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    return random.normal(size=(rows, columns)) + 8 * np.eye(columns)[labels], labels


def people(rows=600, seed=0):
    random = np.random.default_rng(seed)
    height = random.normal(170, 9, rows).round(1)
    return pd.DataFrame(
        {
            "height": height,
            "weight": (0.9 * height - 85 + random.normal(0, 6, rows)).round(1),
            "age": random.integers(18, 80, rows).astype(float),
            "plan": random.choice(["basic", "plus", "pro"], rows),
        }
    )


def made_up_names(count, random, words=1):
    syllables = [first + second for first in "bdfgklmnprstv" for second in "aeiou"]
    drawn = random.choice(syllables, (count, words, 4))
    return [" ".join("".join(word).title() for word in name) for name in drawn]


def addresses(rows=600, seed=0):
    """A zip fixes its town, and a town its state."""
    random = np.random.default_rng(seed)
    place, towns = random.integers(60, size=rows), np.array(made_up_names(30, random))
    return pd.DataFrame(
        {
            "zip": random.permutation(90_000)[place] + 10_000,
            "town": towns[place // 2],
            "state": np.array(made_up_names(6, random))[place // 10],
            "bill": random.normal(100, 10, rows),
        }
    )


def findings(found):
    """The rows that have one, in order of priority."""
    frame = found.to_dataframe()
    return frame[frame.priority > 0].sort_values("priority")


def examined(table, labels=None):
    return examine(read(table, {"labels": labels}, None), 0, Report())


def cells(table):
    """The findings by their row and the name of their column."""
    return {(each.row, each.column and each.column.name): each for each in examined(table).findings}
