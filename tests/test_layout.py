"""Imports point down, and widgets keep out of the models' private parts."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import critickit as ck

PACKAGE = Path(ck.__file__).parent
#: From the bottom up. A part may import those of the layers below its own.
LAYERS = [
    {"arguments", "files", "prose", "report"},
    {"core"},
    {"kernels", "plugins", "data", "steps"},
    {"information", "selection"},
    {"auditing", "comparison", "features", "slices"},
    {"charts"},
    {"widgets"},
    {"__init__", "cli"},
]
HEIGHTS = {part: height for height, layer in enumerate(LAYERS) for part in layer}


def nodes(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, kind)]


def imported_parts(path):
    names = [each.name for node in nodes(path, ast.Import) for each in node.names]
    for node in nodes(path, ast.ImportFrom):
        names += [f"{node.module}.{each.name}" for each in node.names]
    return {name.split(".")[1] for name in names if name.startswith("critickit.")}


@pytest.mark.parametrize(
    "part", sorted({path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")})
)
def test_imports_point_down(part):
    own, paths = Path(part).stem, list((PACKAGE / part).rglob("*.py")) or [PACKAGE / part]
    upward = [
        (path.name, other)
        for path in paths
        for other in imported_parts(path) - {own}
        if HEIGHTS[other] >= HEIGHTS[own]
    ]
    assert upward == []


def test_widgets_and_charts_read_no_private_member_of_a_model():
    models = [ck.Selection([0.0, 1.0]), ck.FeatureSelection({"a": range(9)}, target=np.r_[:9] % 2)]
    private = {name for model in models for name in dir(model) if re.match("_[^_]", name)}
    reads = [
        (path.name, node.attr)
        for part in ("widgets", "charts")
        for path in (PACKAGE / part).rglob("*.py")
        for node in nodes(path, ast.Attribute)
        if node.attr in private and ast.unparse(node.value) != "self"
    ]
    assert {"_engine", "_history", "_lock"} <= private
    assert reads == []


def test_importing_the_package_loads_no_charts_and_no_widgets():
    code = "import sys, critickit; print({'altair', 'ipywidgets'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
