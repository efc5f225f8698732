"""Measuring in a new interpreter, where nothing is imported, compiled or allocated yet."""

import os
import subprocess
import sys


def printed_by(code: str, cwd: str | None = None, **environment: str) -> float:
    """Run `code` and return the number that it prints last."""
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        cwd=cwd,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return float(done.stdout.split()[-1])
