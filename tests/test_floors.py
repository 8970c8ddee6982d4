"""The oldest versions of its dependencies with which critickit claims to work."""

import os
import re
import subprocess
import sys
import tomllib

import pytest
from packaging.version import Version

from tests.overlays import ROOT, overlay


def versions(operator, text):
    found = re.findall(rf"^([\w-]+){operator}([\d.]+)", text, re.MULTILINE)
    return {name: Version(version) for name, version in found}


def test_every_floor_is_in_an_overlay():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    floors = versions(">=", "\n".join(project["dependencies"]))
    lists = (ROOT / "tests/overlays" / name for name in ("colab.txt", "floors.txt"))
    pinned = versions("==", "\n".join(each.read_text() for each in lists))
    assert len(floors) == len(project["dependencies"])
    assert floors == {name: pinned.get(name) for name in floors}


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="The floors have no wheels for it.")
def test_the_examples_in_docstrings_and_the_reader_work_at_the_floors():
    paths = os.pathsep.join(map(str, (overlay("floors"), ROOT)))
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "critickit", "tests/data"],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
