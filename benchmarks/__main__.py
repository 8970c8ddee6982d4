"""Every benchmark, or those named: ``python -m benchmarks [selection] [ksg] ...``.

A benchmark is a module of this package that has a ``main``.
"""

import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from critickit.arguments import one_of

# Read and not imported, so that one benchmark does not load every other's peers.
NAMES = sorted(
    path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef main(" in path.read_text()
)

if __name__ == "__main__":
    chosen = [one_of("benchmark", name, NAMES) for name in sys.argv[1:] or NAMES]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy"))
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {libraries}")
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        import_module(f"benchmarks.{name}").main()
