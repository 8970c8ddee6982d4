"""The build's defences against the machine that it runs on. Nothing here installs anything."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
#: This Python, made to say that it is 3.9.
OLD_PYTHON = f"""#!/bin/sh
[ "$1" = -c ] && exec {sys.executable} -c "import sys; sys.version_info = (3, 9); $2"
mkdir -p .venv/bin && cp "$0" .venv/bin/python
"""


def test_npm_installs_the_bundler_in_production(tmp_path):
    for name in ("package.json", "package-lock.json", ".npmrc"):
        shutil.copy(ROOT / "js" / name, tmp_path)
    command = ["npm", "ci", "--dry-run", "--offline", "--no-audit"]
    environment = os.environ | {"NODE_ENV": "production"}
    plan = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert "add esbuild" in plan


@pytest.fixture
def make(tmp_path):
    """Runs the Makefile as far as a .venv, in a folder that also holds an `old` Python."""
    shutil.copy(ROOT / "Makefile", tmp_path)
    for name, script in [("old", OLD_PYTHON), ("new", OLD_PYTHON.replace("(3, 9)", "(3, 12)"))]:
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)

    def run(python):
        command = ["make", "BUILT_FROM=", f"PYTHON=./{python}", ".venv/.lab"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_an_old_python_is_refused_and_leaves_no_venv(make, tmp_path):
    assert "needs Python 3.11 or later, and this is 3.9" in make("old").stderr
    assert not (tmp_path / ".venv").exists()


def test_a_venv_from_an_old_python_is_made_again(make, tmp_path):
    (tmp_path / ".venv/bin").mkdir(parents=True)
    shutil.copy(tmp_path / "old", tmp_path / ".venv/bin/python")
    make("new")
    assert (tmp_path / ".venv/bin/python").read_text() == (tmp_path / "new").read_text()
