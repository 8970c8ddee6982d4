"""Lists of old versions. `make test` installs each, without dependencies, in a folder of .venv."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def overlay(name):
    """The folder to put first on PYTHONPATH."""
    folder = ROOT / ".venv" / name
    require(folder.exists(), f"Run `make test` to install tests/overlays/{name}.txt.")
    return folder


def require(present, remedy):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(remedy)
