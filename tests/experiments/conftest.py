import numpy as np
import pytest

import fhlib
from fhlib.experiments import cache, jobs


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    """An empty folder for results. Compiled kernels stay where they are, so they stay warm."""
    folder = tmp_path / "results"
    folder.mkdir()
    monkeypatch.setattr(cache, "cache_folder", lambda name: folder)
    return folder


@pytest.fixture
def runs(monkeypatch):
    """The jobs that this process has really run."""
    calls, run = [], jobs._run
    monkeypatch.setattr(jobs, "_run", lambda job: calls.append(job) or run(job))
    return calls


@pytest.fixture(scope="session")
def tiny(orl):
    """A pose task at 24x24, with 180 training and 20 test faces."""
    return fhlib.pose_task(orl, shape=(24, 24))


@pytest.fixture(scope="session")
def few(orl):
    """Eight people of ORL, as a face set of their own."""
    people = np.unique(orl.subjects)[:8]
    return fhlib.FaceSet("few", [photo for photo in orl.photos if photo.subject in people])
