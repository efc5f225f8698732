"""The downloader, against a server on loopback with archives of the official layout."""

import hashlib
import io
import json
import shutil
import socket
import ssl
import subprocess
import tarfile
import threading
import tomllib
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_matrix

import oneclass_kit as ok
from oneclass_kit._paths import shipped
from oneclass_kit.course.cli import main
from oneclass_kit.datasets import DownloadError, download_public_data

OFFICIAL = tomllib.loads((shipped("data") / "downloads.toml").read_text("utf-8"))
ETHZ, ETHZ_FILE = "ETHZShapeClasses-V1.2", "ethz_shape_classes_v12.tgz"


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def tar(members, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def miniature_archives():
    photo = written(lambda file: Image.new("RGB", (60, 40)).save(file, "jpeg"))
    box = written(lambda file: savemat(file, {"box_coord": [[3, 45, 11, 50]]}))
    bags = {
        "features": csc_matrix(np.eye(4, 3)),
        "labels": [[1, 1, -1, -1]],
        "bag_ids": [[1, 1, 2, 2]],
    }
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        faces = {f"101_ObjectCategories/Faces/image_000{i}.jpg": photo for i in (1, 2)}
        archive.writestr("caltech-101/101_ObjectCategories.tar.gz", tar(faces))
        boxes = {"Annotations/Faces_2/annotation_0001.mat": box}
        archive.writestr("caltech-101/Annotations.tar", tar(boxes, "w"))
        archive.writestr("__MACOSX/caltech-101/._Annotations.tar", b"")
    swans = {
        "lake.jpg": photo,
        "lake_swans.groundtruth": b"1 2 30 20\n5 6 40 30\n\n",
        "pond.jpg": photo,
        "pond_swanss.groundtruth": b"3 4 20 10\n",
        "lake_edges.tif": b"",
        "lake_swans_outlines.pgm": b"",
    }
    return {
        ETHZ_FILE: tar({f"{ETHZ}/Swans/{name}": content for name, content in swans.items()}),
        "caltech-101.zip": zipped.getvalue(),
    } | {
        f"{name}_100x100_matlab.mat": written(lambda file: savemat(file, bags))
        for name in ("elephant", "fox", "tiger")
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:].removesuffix(self.server.query)
        self.server.requests.append(name)
        trouble = self.server.troubles.pop(0) if self.server.troubles else None
        if trouble == "busy":
            return self.send_error(503)
        if trouble == "hang up":
            return
        if name not in self.server.files:
            return self.send_error(404)
        content = self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if trouble == "cut off" else content)

    def log_message(self, *args):
        pass


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ONECLASS_KIT_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # between tries
    return tmp_path / "data"


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests = miniature_archives(), []
        server.troubles, server.query = [], ""
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def mirror(server, tmp_path):
    """Return a function that lists the server's files in the shape of the official list."""

    def write(port=server.server_port, scheme="http"):
        lines = []
        for name, files in OFFICIAL.items():
            for file in files:
                file_name, algorithm = file["url"].split("/")[-1], file["checksum"].split(":")[0]
                digest = hashlib.new(algorithm, server.files[file_name]).hexdigest()
                local = {
                    "url": f"{scheme}://127.0.0.1:{port}/{file_name}{server.query}",
                    "checksum": f"{algorithm}:{digest}",
                }
                lines += [f'[["{name}"]]']
                lines += [f"{key} = {json.dumps(value)}" for key, value in (file | local).items()]
        (tmp_path / "mirror.toml").write_text("\n".join(lines))
        return tmp_path / "mirror.toml"

    return write


@pytest.mark.parametrize("query", ["", "?download=1"])
def test_the_command_fetches_what_loaders_read_and_only_once(folder, server, mirror, capsys, query):
    server.query = query
    for _ in range(2):
        main(["data", "--sources", str(mirror())])
    assert sorted(server.requests) == sorted(server.files)
    assert str(folder) in capsys.readouterr().out
    assert {path.name for path in folder.iterdir()} == set(OFFICIAL)
    assert ok.datasets.has_public_data()
    lake, pond = ok.datasets.ethz("swans").boxes
    assert lake.tolist() == [[1, 2, 30, 20], [5, 6, 40, 30]] and pond.tolist() == [[3, 4, 20, 10]]
    assert [box.tolist() for box in ok.datasets.caltech("Faces").boxes] == [[[10, 2, 50, 40]], []]
    assert list(ok.datasets.mil_benchmark("Fox").labels) == [1, 0]


def test_progress_is_shown_when_bars_are_on(folder, mirror, monkeypatch, capsys):
    monkeypatch.setattr("oneclass_kit._progress._shown", True)
    download_public_data(names=["mil"], sources=mirror())
    assert "100%" in capsys.readouterr().err


def test_a_changed_file_is_refused_and_the_other_sets_still_arrive(folder, server, mirror):
    sources = mirror()
    server.files["tiger_100x100_matlab.mat"] += b"!"
    with pytest.raises(DownloadError, match="mil: .*tiger.* does not match its checksum"):
        download_public_data(sources=sources)
    assert {path.name for path in folder.iterdir()} == {ETHZ, "caltech-101"}
    assert not ok.datasets.has_public_data()


def test_a_broken_transfer_leaves_nothing_and_can_be_repeated(folder, server, mirror):
    server.troubles = ["cut off"] * 3
    with pytest.raises(DownloadError, match="breaking off"):
        download_public_data(names=[ETHZ], sources=mirror())
    assert not list(folder.iterdir())
    download_public_data(names=[ETHZ], sources=mirror())
    assert len(ok.datasets.ethz("Swans").images) == 2


@pytest.mark.parametrize("trouble", ["busy", "hang up", "cut off"])
def test_a_passing_trouble_is_outlasted(folder, server, mirror, trouble):
    server.troubles = [trouble] * 2
    download_public_data(names=[ETHZ], sources=mirror())
    assert server.requests == [ETHZ_FILE] * 3 and (folder / ETHZ).is_dir()


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_unknown_certificate_is_named_and_the_remedy_works(
    folder, server, mirror, tmp_path, monkeypatch
):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem"
    names = "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{request} {names}".split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with pytest.raises(DownloadError, match="certificate.*REQUESTS_CA_BUNDLE") as raised:
        download_public_data(names=[ETHZ], sources=mirror(scheme="https"))
    assert "offline" not in str(raised.value)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "cert.pem"))
    download_public_data(names=[ETHZ], sources=mirror(scheme="https"))
    assert (folder / ETHZ).is_dir()


def test_a_mistyped_address_is_not_called_offline(folder, mirror):
    with pytest.raises(DownloadError, match="is not a web address"):
        download_public_data(names=[ETHZ], sources=mirror(scheme="htp"))


def test_an_interruption_while_unpacking_leaves_nothing(folder, mirror, monkeypatch):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    monkeypatch.setattr(tarfile.TarFile, "extractall", interrupt)
    with pytest.raises(SystemExit, match="interrupted"):
        main(["data", "--only", "caltech-101", "--sources", str(mirror())])
    assert not list(folder.iterdir())


def test_an_archive_cannot_write_outside_its_folder(folder, server, mirror, tmp_path):
    server.files[ETHZ_FILE] = tar({f"{ETHZ}/a": b"a", "../../escaped": b"!"})
    with pytest.raises(DownloadError, match="unsafe"):
        download_public_data(names=[ETHZ], sources=mirror())
    assert not list(folder.iterdir()) and not list(tmp_path.rglob("escaped"))


def test_a_missing_file_names_the_servers_answer(folder, server, mirror):
    sources = mirror()
    del server.files[ETHZ_FILE]
    with pytest.raises(DownloadError, match="404"):
        download_public_data(names=[ETHZ], sources=sources)


def test_being_offline_gets_a_message_and_no_traceback(folder, mirror):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        sources = mirror(port=not_listening.getsockname()[1])
        with pytest.raises(SystemExit, match="(?s)offline.*built-in data"):
            main(["data", "--sources", str(sources)])
    assert not list(folder.iterdir())


def test_an_unknown_set_lists_the_choices(folder, mirror):
    with pytest.raises(ValueError, match="Choose from .*caltech-101"):
        download_public_data(names=["imagenet"], sources=mirror())


@pytest.mark.public_data
def test_the_listed_checksums_are_those_of_the_mil_files():
    for file in OFFICIAL["mil"]:
        content = (ok.datasets.data_folder() / "mil" / file["url"].split("/")[-1]).read_bytes()
        assert file["checksum"] == f"sha256:{hashlib.sha256(content).hexdigest()}"
