"""The download, against a loopback server that lists and serves zips as figshare does."""

import functools
import hashlib
import json
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from PIL import Image

import fhlib
from fhlib.datasets import london
from fhlib.datasets.landmarks import read_landmarks
from fhlib.storage import bundled


class Figshare(SimpleHTTPRequestHandler):
    """By figshare's specification, a record holds ten files at most, and a listing has pages."""

    def do_GET(self):
        url = urlsplit(self.path)
        if not url.path.startswith("/v2/"):
            return super().do_GET()
        size = int(parse_qs(url.query).get("page_size", [10])[0])
        pinned = self.server.files
        latest = [{**file, "computed_md5": "of a later version"} for file in pinned]
        answer = {
            "/v2/articles/5047666": {"files": latest[:10]},
            "/v2/articles/5047666/files": latest[:size],
            "/v2/articles/5047666/versions/5": {"files": pinned[:10]},
            "/v2/articles/5047666/versions/5/files": pinned[:size],
        }.get(url.path)
        if answer is None or size > 1000 or not (self.server.root / "online").exists():
            return self.send_error(404)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


@pytest.fixture
def host(tmp_path, monkeypatch, orl):
    root = tmp_path / "host"
    root.mkdir()
    handler = functools.partial(Figshare, directory=root)
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    address = f"http://127.0.0.1:{server.server_port}"
    files = [{"name": f"other_{number}.zip"} for number in range(8)]
    Image.fromarray(orl.photos[0].read()).save(tmp_path / "face.jpg")
    names = [mark.file for mark in read_landmarks(bundled("data") / "london-landmarks.csv")]
    for view in london.VIEWS:
        path = root / f"{view}.zip"
        with zipfile.ZipFile(path, "w") as archive:
            for name in [name for name in names if name.startswith(view)][:5]:
                archive.write(tmp_path / "face.jpg", name)
        md5, url = hashlib.md5(path.read_bytes()).hexdigest(), f"{address}/{path.name}"
        size = path.stat().st_size
        files.append({"name": path.name, "size": size, "download_url": url, "computed_md5": md5})
    server.files, server.root = files, root
    (root / "online").touch()
    scheme, site, *_ = urlsplit(london.LISTING)
    monkeypatch.setattr(london, "LISTING", london.LISTING.replace(f"{scheme}://{site}", address))
    monkeypatch.setenv("FHLIB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("FHLIB_CACHE", str(tmp_path / "cache"))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield root
    server.shutdown()
    server.server_close()


def test_it_downloads_once_with_a_progress_bar(host, capsys, monkeypatch):
    monkeypatch.setattr("fhlib.progress.PATIENCE_SECONDS", 0)
    assert len(fhlib.pose_task(fhlib.load_faces("london")).test) == 2
    assert "smiling_front.zip:   0%" in capsys.readouterr().err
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


def test_a_listing_that_fails_says_why_and_what_to_do(host):
    (host / "online").unlink()
    with pytest.raises(FileNotFoundError, match=r"404.*doi\.org.*put them in"):
        fhlib.load_faces("london")
