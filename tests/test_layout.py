"""The claims of docs/architecture.md that can be checked."""

import ast
import pkgutil
import re
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

import critickit as ck
from critickit.data.reading import ROLES, RoleForm, read

PACKAGE = Path(ck.__file__).parent
#: From the bottom up. A part may import those of the layers below its own.
LAYERS = [
    {"arguments", "files", "prose", "report"},
    {"core"},
    {"kernels", "plugins", "data", "maps", "steps"},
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


def modules_with(pattern):
    paths = (path for path in PACKAGE.rglob("*.py") if re.search(pattern, path.read_text("utf-8")))
    return {path.relative_to(PACKAGE).with_suffix("").as_posix() for path in paths}


def test_only_the_data_package_takes_a_table_apart():
    users = modules_with(r"(import|from) (narwhals|polars|pyarrow)|\.frame\b|\.iloc\[")
    assert {name for name in users if not name.startswith("data/")} == {"selection/legacy"}


def test_one_module_recognises_the_types_of_columns():
    # An old file needs Arrow's classes read as format 1 read them.
    users = modules_with(r"\binfer_dtype\b|pd\.\w+Dtype|nw\.(Categorical|Enum|U?Int|Float|Date)")
    assert users == {"data/series", "selection/legacy"}


def test_one_module_has_the_rules_for_ids():
    assert modules_with(r"\b_(ID|POSTCODE|ROW|KEY)_NAME\b") == {"data/contents"}


def test_one_module_knows_of_the_older_formats():
    assert modules_with(r"(?i)format[ _][123]\b") == {"selection/legacy"}


def test_a_new_role_is_one_entry_in_the_table_of_roles(monkeypatch):
    monkeypatch.setitem(ROLES, "folds", RoleForm(single=True, classes=True))
    table = read({"x": [0.5, 1.5, 2.5], "fold": [7, 9, 7]}, {"folds": "fold"})
    assert (table.names, table.role("folds").levels) == (["x"], (7, 9))
    with pytest.raises(ValueError, match="folds must hold one value for each of the 3 rows"):
        read({"x": [0.5, 1.5, 2.5]}, {"folds": [1, 2]})


def test_no_package_or_module_hides_behind_a_name_that_its_parent_exports():
    hidden = [
        module.name
        for module in pkgutil.walk_packages(ck.__path__, "critickit.")
        if pkgutil.resolve_name(f"{module.name}:")
        is not attrgetter(module.name.removeprefix("critickit."))(ck)
    ]
    assert hidden == []
    parts = {path.stem for path in PACKAGE.iterdir()}
    assert parts & set(ck.__all__) == {"charts", "kernels", "plugins"}
