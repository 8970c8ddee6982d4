"""Build hook: put the front-end bundle and the tutorials inside the package."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FrontEndHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if (root / "PKG-INFO").exists():  # an sdist carries both already
            return
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError(
                "Building critickit from its repository needs Node.js 20 or later, and npm is "
                "not on PATH. Install Node.js, or install critickit from a wheel or an sdist."
            )
        for command in (["ci", "--no-audit", "--no-fund"], ["run", "build"]):
            subprocess.run([npm, *command], cwd=root / "js", check=True)

        tutorials = root / "critickit" / "tutorials"
        shutil.rmtree(tutorials, ignore_errors=True)
        tutorials.mkdir()
        for notebook in (root / "notebooks").glob("*.ipynb"):
            shutil.copy(notebook, tutorials)
