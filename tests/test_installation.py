"""`fhlib lab` outside the checkout, from a wheel and from a git URL."""

import os
import re
import site
import subprocess
import sys
import sysconfig
import threading
import venv
from pathlib import Path

import psutil
import pytest
import requests
from requests.adapters import HTTPAdapter, Retry

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="POSIX paths")]
PROJECT = Path(__file__).parent.parent
ADDRESS = re.compile(r"(http://127\.0\.0\.1:\d+)/lab/tree/00_start_here\.ipynb\?token=(\w{32,})")


def install(source, folder):
    """A new environment with its own fhlib, which borrows our other packages to save time."""
    venv.create(folder)
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", source], check=True)
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    (folder / "share").symlink_to(Path(sys.prefix, "share"))
    return folder / "bin"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_lab_serves_the_course_on_loopback_with_a_token(route, tmp_path):
    source = f"git+{PROJECT.as_uri()}"
    if route == "wheel":
        build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, PROJECT]
        subprocess.run(build, check=True)
        (source,) = tmp_path.glob("*.whl")
    programs = install(source, tmp_path / "env")
    probe = "import fhlib; print(fhlib.__file__, len(fhlib.load_faces('orl')))"
    found = subprocess.check_output([programs / "python", "-c", probe], cwd=tmp_path, text=True)
    assert found.startswith(str(tmp_path))
    assert found.split()[-1] == "398"

    (tmp_path / "file").touch()  # a home folder that not even root can write to
    env = {
        "PATH": os.environ["PATH"],
        "TMPDIR": str(tmp_path),
        "HOME": str(tmp_path / "file" / "home"),
    }
    command = [programs / "fhlib", "lab", "course", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True) as lab:
        watchdog = threading.Timer(120, lab.kill)
        watchdog.start()
        try:
            address, token = next(filter(None, map(ADDRESS.search, lab.stdout))).groups()
            notebook = f"{address}/api/contents/00_start_here.ipynb"
            # Jupyter prints its address a moment before it listens.
            client = requests.Session()
            client.mount("http://", HTTPAdapter(max_retries=Retry(8, backoff_factor=0.2)))
            assert client.get(notebook, timeout=30).status_code == 403
            assert client.get(f"{notebook}?token={token}", timeout=30).json()["content"]["cells"]
            sockets = psutil.Process(lab.pid).net_connections()
            assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
        finally:
            watchdog.cancel()
            lab.kill()
    assert not (tmp_path / "course" / "instructor").exists()
