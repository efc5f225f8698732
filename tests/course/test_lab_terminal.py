"""A terminal in a real ``oneclass-kit lab``, started as ``make lab`` does: nothing is activated."""

import asyncio
import json
import os
import subprocess
import sysconfig
import time
from pathlib import Path

import pytest
import requests
from tornado.websocket import websocket_connect

COMMAND = Path(sysconfig.get_path("scripts")) / "oneclass-kit"


async def shown_after_typing(address, line):
    terminal, shown = await websocket_connect(address), ""
    await terminal.write_message(json.dumps(["stdin", f"{line}; echo finished $((1 + 1))\r"]))
    while "finished 2" not in shown:
        kind, text = json.loads(await terminal.read_message())
        shown += text if kind == "stdout" else ""
    terminal.close()
    return shown


@pytest.mark.skipif(os.name != "posix", reason="types into a POSIX shell")
def test_the_terminal_finds_the_command(tmp_path):
    environment = {
        "HOME": str(tmp_path),
        "JUPYTER_RUNTIME_DIR": str(tmp_path),
        "PATH": os.defpath,
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
    arguments = [COMMAND, "lab", tmp_path / "lessons", "--no-browser", "--port=0", "--ip=127.0.0.1"]
    with subprocess.Popen(arguments, env=environment, stdout=subprocess.DEVNULL) as lab:
        try:
            while not list(tmp_path.glob("jpserver-*-open.html")):  # written after the JSON
                assert lab.poll() is None
                time.sleep(0.1)
            server = json.loads((tmp_path / f"jpserver-{lab.pid}.json").read_text())
            root, token = f"127.0.0.1:{server['port']}", f"token={server['token']}"
            session = requests.Session()
            session.trust_env = False
            name = session.post(f"http://{root}/api/terminals?{token}", timeout=60).json()["name"]
            address = f"ws://{root}/terminals/websocket/{name}?{token}"
            typing = shown_after_typing(address, "command -v oneclass-kit")
            assert "/oneclass-kit" in asyncio.run(asyncio.wait_for(typing, 60))
        finally:
            lab.terminate()
