"""A JupyterLab of our own on loopback, and a Chromium that opens its notebooks."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PATIENCE = 240  # seconds; a cold Numba cache on a busy machine is slow
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # keeps every cell in the page
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture(scope="session")
def lab_folder(tmp_path_factory):
    return shutil.copytree(ROOT / "notebooks", tmp_path_factory.mktemp("lab") / "notebooks")


@pytest.fixture(scope="session")
def lab_server(lab_folder):
    home = lab_folder.parent
    for plugin, values in SETTINGS.items():
        file = home / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    folders = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
    }
    token = secrets.token_hex()
    environment = os.environ | {name: str(home / folder) for name, folder in folders.items()}
    environment["JUPYTER_TOKEN"] = token
    environment["OPENBLAS_NUM_THREADS"] = "1"  # the kernels share the cores with Chromium
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    options += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    options += ["--JupyterNotebookApp.expose_app_in_browser=True"]
    log = home / "server.log"
    with log.open("w") as stream:
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = subprocess.Popen(command, cwd=lab_folder, env=environment, stderr=stream)
    try:
        deadline = time.monotonic() + PATIENCE
        while "is running at" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        port = json.loads(next((home / "runtime").glob("jpserver-*.json")).read_text())["port"]
        yield f"http://127.0.0.1:{port}", token
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 250)
    with sync_playwright() as playwright:
        path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def run_notebook(lab_server, chromium):
    """Return a function that opens a notebook at 1280 px, runs it all, and returns the page.

    With ``app="notebooks"`` it opens in Notebook 7, and otherwise in JupyterLab.
    """
    address, token = lab_server
    page = chromium.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(PATIENCE * 1000)
    notebook = "window.jupyterapp?.shell.currentWidget"

    def run(name, app="lab/tree"):
        page.goto(f"{address}/{app}/{name}?reset&token={token}")
        page.wait_for_function(f"{notebook}?.sessionContext?.session?.kernel?.status === 'idle'")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        errors = page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
        assert errors.filter(has_text="Traceback").all_inner_texts() == []
        page.locator(".ok-panel img, .ok-workbench").first.wait_for()
        return page

    yield run
    page.evaluate(f"{notebook}?.sessionContext?.shutdown()")
    page.close()
