"""Run the benchmarks: ``python benchmarks/run.py [area ...] [--write]``."""

import argparse
import importlib
import os
import platform
import re
import sys
import time
from importlib.metadata import version
from pathlib import Path

import joblib
from harness import Row, run

import oneclass_kit as ok
from oneclass_kit._parallel import thread_count
from tools.pages import DOCS, replace_table

FOLDER = Path(__file__).parent
PAGE = DOCS / "performance.md"


def hardware() -> str:
    """Describe the processor and the libraries."""
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    libraries = ", ".join(f"{n} {version(n)}" for n in ("NumPy", "Numba", "scikit-learn"))
    return (
        f"Measured on {named[1] if named else platform.machine()}, {joblib.cpu_count()} cores, "
        f"{platform.system()}, Python {platform.python_version()}, {libraries}."
    )


def main() -> int:
    """Print each area's table. The exit status is 1 if any result was inaccurate."""
    known = sorted(path.stem.removeprefix("bench_") for path in FOLDER.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description="Time the kit beside its peers.")
    parser.add_argument("areas", nargs="*", metavar="area", help=f"of {', '.join(known)}")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine, on one thread")
    parser.add_argument("--only", default="", metavar="TEXT", help="rows whose name contains TEXT")
    arguments = parser.parse_args()
    if unknown := set(arguments.areas) - set(known):
        parser.error(f"no benchmark for {', '.join(unknown)}; choose from {', '.join(known)}")
    if arguments.only and arguments.write:
        parser.error("--write replaces whole tables, so it cannot be used with --only")

    ok.show_progress(False)
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    limit = "OMP_NUM_THREADS=1 " if os.environ.get("OMP_NUM_THREADS") == "1" else ""
    accurate = True
    print(hardware())
    for area in arguments.areas or known:
        print(f"\n{area}\n{Row.HEADER}")
        rows = []
        for case in importlib.import_module(f"bench_{area}").cases():
            if arguments.only in case.work:
                rows.append(run(case, clock))
                print(rows[-1], flush=True)
        accurate &= all(row.accurate for row in rows)
        if arguments.write:
            command = f"{limit}python benchmarks/run.py {area}{' --cpu-time' * arguments.cpu_time}"
            caption = f"`{command}` (threads: {thread_count()})\n"
            table = "\n".join([caption, Row.HEADER, *map(str, rows)])
            replace_table(PAGE, area, table)
            replace_table(PAGE, "hardware", hardware())
    return 0 if accurate else 1


if __name__ == "__main__":
    sys.exit(main())
