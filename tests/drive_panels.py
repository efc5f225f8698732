"""A pytest plugin: after nbval's last cell of a lesson, drive its panels in the same kernel."""

import re
from collections import defaultdict
from pathlib import Path

import nbformat
import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

DRIVER = Path(__file__).parent / "widgets" / "driver.py"


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if isinstance(collector, IPyNbFile) and report.passed:
        sources = [cell.source for cell in collector.nb.cells if cell.cell_type == "code"]
        has_panel = any(re.search(r"Panel\(", source) for source in sources)
        if has_panel:
            source = f"import runpy\nrunpy.run_path({str(DRIVER)!r})['drive_all']()"
            report.result.append(
                IPyNbCell.from_parent(
                    collector,
                    name="every control to both ends",
                    cell_num=len(sources),
                    cell=nbformat.v4.new_code_cell(source),
                    options=defaultdict(bool),
                )
            )
    return report
