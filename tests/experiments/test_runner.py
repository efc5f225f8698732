import sys
from types import SimpleNamespace

import pytest

from oneclass_kit.experiments import __main__ as runner

PAGE = "Intro\n<!-- table: a -->\nBetween\n<!-- table: b -->\nEnd\n"


def test_a_table_replaces_its_old_self_and_no_prose():
    page = runner.replace_table(PAGE, "b", "| old b |")
    page = runner.replace_table(page, "a", "| old a |")
    page = runner.replace_table(page, "a", r"| $\lambda$ |")
    kept = [line for line in page.splitlines() if line and not line.startswith("<!--")]
    assert kept == ["Intro", r"| $\lambda$ |", "Between", "| old b |", "End"]
    assert runner.replace_table(page, "b", "| old b |") == page


def test_a_table_without_a_place_is_not_lost():
    page = runner.replace_table(PAGE, "c", "| c |")
    assert page.startswith(PAGE) and "| c |" in page


def test_the_command_writes_an_areas_tables(tmp_path, monkeypatch):
    protocol = SimpleNamespace(tables=lambda n_jobs: {"a": f"| {n_jobs} jobs |"})
    monkeypatch.setitem(sys.modules, "oneclass_kit.experiments.mil_protocol", protocol)
    monkeypatch.setattr(runner, "has_public_data", lambda: True)
    page = tmp_path / "results.md"
    page.write_text(PAGE)
    runner.main(["mil", "--page", str(page), "--n-jobs", "3"])
    assert "<!-- table: a -->\n\n| 3 jobs |" in page.read_text()


def test_the_command_refuses_to_run_without_the_public_data(tmp_path, monkeypatch):
    monkeypatch.setenv("ONECLASS_KIT_DATA", str(tmp_path))
    (tmp_path / "results.md").write_text(PAGE)
    with pytest.raises(SystemExit, match="oneclass-kit data"):
        runner.main(["--page", str(tmp_path / "results.md")])
