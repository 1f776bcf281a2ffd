"""The download, against a loopback server that lists and serves zips as figshare does."""

import functools
import hashlib
import json
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

import fhlib
from fhlib.datasets import london
from fhlib.datasets.landmarks import read_landmarks
from fhlib.storage import bundled


@pytest.fixture
def host(tmp_path, monkeypatch, orl):
    root = tmp_path / "host"
    root.mkdir()
    handler = functools.partial(SimpleHTTPRequestHandler, directory=root)
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    address, files = f"http://127.0.0.1:{server.server_port}", []
    Image.fromarray(orl.photos[0].read()).save(tmp_path / "face.jpg")
    names = [mark.file for mark in read_landmarks(bundled("data") / "london-landmarks.csv")]
    for view in london.VIEWS:
        path = root / f"{view}.zip"
        with zipfile.ZipFile(path, "w") as archive:
            for name in [name for name in names if name.startswith(view)][:5]:
                archive.write(tmp_path / "face.jpg", name)
        md5, url = hashlib.md5(path.read_bytes()).hexdigest(), f"{address}/{path.name}"
        files.append({"name": path.name, "download_url": url, "computed_md5": md5})
    (root / "listing").write_text(json.dumps({"files": files}))
    monkeypatch.setattr(london, "LISTING", f"{address}/listing")
    monkeypatch.setenv("FHLIB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("FHLIB_CACHE", str(tmp_path / "cache"))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield root
    server.shutdown()
    server.server_close()


def test_it_downloads_once_with_a_progress_bar(host, capsys):
    assert len(fhlib.pose_task(fhlib.load_faces("london")).test) == 2
    assert "100%" in capsys.readouterr().err
    for path in host.iterdir():
        path.unlink()
    assert len(fhlib.load_faces("london")) == 30


def test_a_cut_download_is_not_kept(host, tmp_path):
    path = host / "smiling_front.zip"
    whole = path.read_bytes()
    path.write_bytes(whole[:5000])
    with pytest.raises(FileNotFoundError, match=r"MD5[\s\S]*doi\.org.*put them in"):
        fhlib.load_faces("london")
    assert len(list((tmp_path / "cache" / "london").iterdir())) == 3
    path.write_bytes(whole)
    assert len(fhlib.load_faces("london")) == 30
