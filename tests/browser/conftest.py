import pytest


@pytest.fixture(scope="session")
def lab():
    """JupyterLab in Chromium: `lab.open(path)` and `lab.run(*cells)` give the page, all run."""
    pytest.importorskip("playwright")
    from tools.jupyterlab import jupyterlab

    with jupyterlab() as running:
        yield running
