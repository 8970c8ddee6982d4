import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics.pairwise import laplacian_kernel

import critickit as ck
from tests.selection.helpers import normals, picks, picks_of, rbf, summary
from tests.widgets.browser import Browser

X = normals()
EXAMPLE = Path(__file__).parents[2] / "examples/critickit-example"


@pytest.fixture(autouse=True)
def _no_registration_outlasts_its_test(monkeypatch):
    monkeypatch.setattr(ck.plugins, "_registered", {kind: {} for kind in ck.plugins._registered})
    monkeypatch.setattr("critickit.core.kernels._plugin_names", {})


USE_THE_EXAMPLE = """
import json, sys, numpy as np, pytest, critickit as ck

assert ck.plugins.available()["kernel"]["cauchy"] == "critickit-example"
assert ck.plugins.available()["projection"]["tsne"] == "critickit"
assert "critickit_example" not in sys.modules
with pytest.raises(ImportError, match="'cracked' from the package 'broken-plugins'.*no_such"):
    ck.Selection([1, 2], kernel="cracked")

from critickit_example import Cauchy
data = np.random.default_rng(0).normal(size=(50, 4))
ck.Selection(data, kernel=Cauchy(2.0)).save("by-object.json")
assert "cauchy, width 2" in ck.Selection.load("by-object.json", data).witness.attrs["kernel"]

w = ck.SelectionWidget(data, kernel="cauchy", projection="mean_and_spread", preview="sorted_values")
w.selection.add_prototypes(3)
packets = w._draw().packets
card = packets["_prototypes"]["tiles"][0]["card"].value
assert card["preview"]["values"] == sorted(data[w.prototypes[0]])
assert "cauchy" in packets["_settings"]["kernel"]["names"]
w.selection.save("by-name.json")
assert ck.Selection.load("by-name.json", data).history.identical(w.selection.history)
exec(w.selection.to_code())
assert sel.history.equals(w.selection.history)
"""


def test_an_installed_package_beside_a_broken_one(tmp_path):
    site = tmp_path / "site"
    install = ["install", "-q", "--no-deps", "--no-index", "--no-build-isolation", "--target"]
    subprocess.run([sys.executable, "-m", "pip", *install, site, EXAMPLE], check=True)
    (broken := site / "broken_plugins-1.0.dist-info").mkdir()
    (broken / "METADATA").write_text("Metadata-Version: 2.1\nName: broken-plugins\nVersion: 1.0\n")
    (broken / "entry_points.txt").write_text(
        "[critickit.kernels]\ncracked = no_such_module:kernel\nrbf = no_such_module:kernel\n"
        "[critickit.projections]\ntsne = no_such_module:tsne\n"
    )
    run = subprocess.run(
        [sys.executable, "-c", USE_THE_EXAMPLE],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [site, EXAMPLE.parents[1]]))},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr


def test_a_registered_function_works_by_name_and_is_saved_by_name(tmp_path):
    assert ck.plugins.register("kernel", "mine")(rbf) is rbf
    assert ck.plugins.available()["kernel"]["mine"] == rbf.__module__
    sel = summary(X, kernel="mine")
    assert picks_of(sel) == picks(X, kernel=ck.kernels.RBF(gamma=0.3))
    sel.save(tmp_path / "work.json")
    assert picks_of(ck.Selection.load(tmp_path / "work.json", X)) == picks_of(sel)


def test_a_kernel_that_was_registered_again(tmp_path):
    def register(gamma):
        return ck.plugins.register("kernel", "mine")(lambda a, b: rbf(a, b, gamma))

    path, first = tmp_path / "work.json", register(0.3)
    sel = summary(X, kernel="mine")
    register(0.3)  # the same cell, run again
    sel.save(path)
    assert picks_of(ck.Selection.load(path, X)) == picks_of(sel)

    register(1.0)
    sel.set_kernel("mine")
    with pytest.warns(ck.DataWarning, match="earlier version of the kernel 'mine'.*kernel="):
        sel.save(path)
    assert ck.Selection.load(path, X, kernel=first).history.equals(sel.history)
    namespace = {"data": X, "kernel": first}
    exec(sel.to_code(), namespace)
    assert namespace["sel"].history.equals(sel.history)


def test_scikit_learn_works_as_it_is():
    assert picks(X, kernel=RBF(length_scale=1)) == picks(X, kernel=ck.kernels.RBF(gamma=0.5))
    assert picks(X, kernel=laplacian_kernel) == picks(X, kernel=ck.kernels.Laplacian(gamma=1 / 3))
    transformer, data = PCA(2), X * [3, 2, 1]
    theirs, ours = (
        ck.SelectionWidget(data, projection=each)._map.display.map for each in (transformer, "pca")
    )
    np.testing.assert_allclose([theirs.x, theirs.y], [ours.x, ours.y], atol=1e-7)
    assert not hasattr(transformer, "components_")


@pytest.mark.parametrize(
    ("kind", "name", "plugin", "error", "words"),
    [
        ("kernels", "mine", rbf, ValueError, "mean 'kernel'"),
        ("kernel", "rbf", rbf, ValueError, "belongs to critickit"),
        ("kernel", "mine", 3, TypeError, "callable"),
    ],
)
def test_a_bad_registration(kind, name, plugin, error, words):
    with pytest.raises(error, match=words):
        ck.plugins.register(kind, name)(plugin)


class NeedsAnArgument:
    def __init__(self, width): ...


class ResolvesBadly:
    def __init__(self, resolve):
        self.resolve = resolve

    def __call__(self, a, b):
        return rbf(a, b)


@pytest.mark.parametrize(
    ("kind", "plugin"),
    [
        ("kernel", lambda a, b: 1 / 0),
        ("kernel", lambda a, b: a),
        ("kernel", lambda a, b: np.nan * rbf(a, b)),
        ("kernel", NeedsAnArgument),
        ("kernel", ResolvesBadly(lambda sample: 1 / 0)),
        ("kernel", ResolvesBadly(lambda sample: lambda a, b: a)),
        ("projection", lambda values: 1 / 0),
        ("projection", lambda values: values),
        ("projection", lambda values: np.nan * values[:, :2]),
        ("projection", NeedsAnArgument),
    ],
)
@pytest.mark.parametrize("by_name", [True, False])
def test_a_faulty_plugin_is_called_by_its_registered_name(kind, plugin, by_name):
    ck.plugins.register(kind, "faulty")(plugin)
    with pytest.raises((ValueError, TypeError, ZeroDivisionError), match=f"{kind} .faulty."):
        ck.SelectionWidget(X, **{kind: "faulty" if by_name else plugin}).selection.add_prototypes()


def test_a_faulty_preview_is_called_by_its_registered_name():
    plugin = ck.plugins.register("preview", "faulty")(lambda row: 1 / 0)
    card = Browser(ck.SelectionWidget(X, preview=plugin)).ask("enlarge", row=0)
    assert card["text"].startswith("Preview 'faulty' failed")
