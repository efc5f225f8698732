import sys
from types import SimpleNamespace

import pandas as pd
import pytest

from tools import record_results
from tools.pages import replace_table

PAGE = "Intro\n<!-- table: a -->\nBetween\n<!-- table: b -->\nEnd\n"


@pytest.fixture
def page(tmp_path):
    (tmp_path / "results.md").write_text(PAGE)
    return tmp_path / "results.md"


def test_a_table_replaces_its_old_self_and_no_prose(page):
    replace_table(page, "b", "| old b |")
    replace_table(page, "a", "| old a |")
    replace_table(page, "a", r"| $\lambda$ |")
    once = page.read_text()
    kept = [line for line in once.splitlines() if line and not line.startswith("<!--")]
    assert kept == ["Intro", r"| $\lambda$ |", "Between", "| old b |", "End"]
    replace_table(page, "b", "| old b |")
    assert page.read_text() == once


def test_a_table_without_a_place_is_not_lost(page):
    replace_table(page, "c", "| c |")
    assert page.read_text().startswith(PAGE) and "| c |" in page.read_text()


def test_the_command_writes_an_areas_tables(page, monkeypatch):
    def tables(n_jobs):
        return {"a": pd.DataFrame({"jobs": [n_jobs, None]}, pd.Index(["x", "y"], name="row"))}

    monkeypatch.setitem(sys.modules, record_results.AREAS["mil"], SimpleNamespace(tables=tables))
    monkeypatch.setattr(record_results, "has_public_data", lambda: True)
    record_results.main(["mil", "--page", str(page), "--n-jobs", "3"])
    assert "a -->\n\n| row | jobs |\n| --- | --- |\n| x | 3.0 |\n| y | - |" in page.read_text()


def test_the_command_refuses_to_run_without_the_public_data(page, monkeypatch):
    monkeypatch.setenv("ONECLASS_KIT_DATA", str(page.parent))
    with pytest.raises(SystemExit, match="oneclass-kit data"):
        record_results.main(["--page", str(page)])
