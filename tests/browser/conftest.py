import pytest


# Not for the whole session: Playwright's event loop would be in the way of later tests.
@pytest.fixture(scope="module")
def lab():
    """JupyterLab in Chromium: `lab.open(path)` and `lab.run(*cells)` give the page, all run."""
    pytest.importorskip("playwright")
    from tools.jupyterlab import jupyterlab

    with jupyterlab() as running:
        yield running
