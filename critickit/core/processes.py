"""Running one of our scripts in a Python of its own, for work that is unsafe in the user's."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

_LIBRARIES = ("numpy", "scipy", "sklearn", "vl_convert")
_ONE_CORE = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_RUN = (
    "import runpy, sys; sys.path += sys.argv[2:]; runpy.run_path(sys.argv[1], run_name='__main__')"
)


def start(script: Path, **streams: Any) -> subprocess.Popen[bytes]:
    """Start a script on one core, with this process's libraries and none of the user's modules.

    The standard library comes first, and then the folders of the libraries, so that a user's
    ``random.py`` shadows nothing. ``-S`` keeps ``sitecustomize`` from running.
    """
    folders = [each for each in sys.path if isinstance(each, str)]  # imports skip the others too
    folders.sort(key=lambda each: not any(Path(each, name).is_dir() for name in _LIBRARIES))
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.Popen(
        [sys.executable, "-S", "-P", "-c", _RUN, script, *folders],
        env=inherited | _ONE_CORE,
        start_new_session=True,  # interrupting another cell must not end it
        **streams,
    )
