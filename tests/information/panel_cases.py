"""One small problem of each kind that the panel explains."""

import numpy as np
import pandas as pd

from tests.information.data import correlated

X, Y = correlated(150)
WIDE = np.c_[X, np.roll(X, 1)].round(1)
Z = np.roll(Y, 5)
GROUP = np.resize(["a", "b", "c"], 150)
#: The last three rows make a class of one and a class of two.
RARE = np.r_[GROUP[:-3], ["lone", "pair", "pair"]]
BOTH = pd.DataFrame({"size": X.round(1), "group": GROUP})

KINDS = {
    "ksg1": (X.round(1), Y, {}),
    "ksg2": (WIDE, Y, {"estimator": "ksg2"}),
    "ties kept": (X.round(), Y.round(), {"ties": "keep", "scale": None, "textbook": True}),
    "ranks": (X, np.exp(Y), {"scale": "rank", "units": "bits"}),
    "window": (X, Y, {"theiler": 3}),
    "given": (X, Y, {"given": WIDE}),
    "class x": (X > 0, Y.round(1), {}),
    "class y": (WIDE, np.where(Y > 0, "up", "down"), {}),
    "classes": (X > 0, Y > 0, {}),
    "many classes": (np.arange(150) % 40, np.round(3 * Y), {"discrete": "both"}),
    "many classes, given": (np.arange(150) % 60, Y > 0, {"discrete": "both", "given": Z}),
    "coordinates": (np.c_[X + Z, X - Z, WIDE[:, 1]], X + Y / 5, {}),
    "constant": (X, np.ones(150), {}),
    "constant, given": (X, np.ones(150), {"given": Z}),
    "given a constant": (X, Y, {"given": np.ones(150)}),
    "dates": (pd.date_range("2020", periods=150), Y, {}),
    "given a class": (X.round(1), Y, {"given": RARE}),
    "given a class, ranks": (X.round(1), Y, {"given": GROUP, "scale": "rank"}),
    "class x, given": (X > 0, Y, {"given": Z}),
    "classes, given": (X > 0, Y > 0, {"given": Z}),
    "three classes": (X > 0, Y > 0, {"given": GROUP}),
    "class beside a number": (BOTH, Y, {}),
    "small cells, ksg2": (pd.DataFrame({"size": X, "kind": RARE}), Y, {"estimator": "ksg2"}),
    "given both": (Z, Y, {"given": BOTH, "scale": None}),
    "class, window": (X > 0, Y, {"theiler": 4}),
    "classes, window": (X > 0, Y > 0, {"theiler": 4}),
    "lag": (X, Y, {"lag": 2}),
}
