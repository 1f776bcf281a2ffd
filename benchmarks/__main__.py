"""Run every benchmark, or those named: python -m benchmarks [n2sopr lcr ...]."""

import pkgutil
import subprocess
import sys

import benchmarks

if __name__ == "__main__":
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    for name in sys.argv[1:] or sorted(set(found) - {"__main__", "timing"}):
        print(f"## {name}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
