"""The files of release 82ff15f, from this repository's history."""

import io
import subprocess
import zipfile
from pathlib import Path

import pytest


def first_release(folder: Path) -> Path:
    """Unpack the release into `folder`. Outside a full clone, the test is skipped."""
    command = ["git", "archive", "--format=zip", "82ff15f"]
    try:
        archive = subprocess.check_output(command, cwd=Path(__file__).parents[1])
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs git, and a clone that holds commit 82ff15f")
    zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    return folder
