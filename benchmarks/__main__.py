"""Every benchmark, or those named: ``python -m benchmarks [selection] [scale] [ksg] [paint]``."""

import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version

from critickit.arguments import one_of

NAMES = ("selection", "scale", "ksg", "paint")

if __name__ == "__main__":
    chosen = [one_of("benchmark", name, NAMES) for name in sys.argv[1:] or NAMES]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy"))
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {libraries}")
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        import_module(f"benchmarks.{name}").main()
