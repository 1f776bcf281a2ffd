"""The disk cache of compiled loops, on a copy of the package that the test may edit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import fhlib

KERNEL = (
    "from fhlib.compiled import kernel\n{imports}\n@kernel()\ndef {name}():\n    return {value}\n"
)


def test_a_kernel_compiles_once_and_again_after_an_edit_in_another_file(tmp_path):
    package = tmp_path / "fhlib"
    shutil.copytree(Path(fhlib.__file__).parent, package)
    imports = "from fhlib.kernels.inner import inner"
    (package / "kernels/outer.py").write_text(
        KERNEL.format(imports=imports, name="outer", value="inner()")
    )

    def run_with(value):
        (package / "kernels/inner.py").write_text(
            KERNEL.format(imports="", name="inner", value=value)
        )
        done = subprocess.run(
            [sys.executable, "-B", "-c", "from fhlib.kernels.outer import outer; print(outer())"],
            cwd=tmp_path,
            env={**os.environ, "FHLIB_CACHE": str(tmp_path / "cache")},
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stdout.strip(), "Compiling" in done.stderr

    assert run_with(1) == ("1", True)
    assert run_with(1) == ("1", False)
    (old,) = (tmp_path / "cache" / "compiled").iterdir()
    assert run_with(2) == ("2", True) and old.exists()
    os.utime(old, (0, 0))
    assert run_with(2) == ("2", False) and not old.exists()
