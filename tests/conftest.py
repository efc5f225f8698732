"""Skip the tests whose data, extra or browser is absent."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import matplotlib
import pytest

import oneclass_kit as ok

matplotlib.use("agg")
ok.show_progress(False)

ROOT = Path(__file__).parents[1]
BOOK_PAGES = ("site/search.html", "build/slides/index.html")
NEEDS = {
    "public_data": lambda: ok.datasets.has_public_data(),
    "torch": lambda: find_spec("torch") and find_spec("transformers"),
    "browser": lambda: (
        find_spec("playwright") and shutil.which(os.environ.get("CHROMIUM", "chromium"))
    ),
    "book": lambda: NEEDS["browser"]() and all((ROOT / page).exists() for page in BOOK_PAGES),
}


def pytest_addoption(parser):
    parser.addoption(
        "--require-all",
        action="store_true",
        help="fail, instead of skipping, a selected test whose data, extra or browser is absent",
    )


def pytest_runtest_setup(item):
    for marker, is_present in NEEDS.items():
        if item.get_closest_marker(marker) and not is_present():
            stop = pytest.fail if item.config.getoption("--require-all") else pytest.skip
            stop(f"what the marker {marker} needs is absent")
