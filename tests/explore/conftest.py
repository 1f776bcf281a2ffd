import pytest

from fhlib.explore import figures


@pytest.fixture
def shown(monkeypatch):
    """The figures that were displayed, as if in a notebook."""
    drawn, to_png = [], figures.to_png
    monkeypatch.setattr(figures, "notebook_shell", object)
    monkeypatch.setattr(figures, "display", lambda *_, **__: None)
    monkeypatch.setattr(figures, "to_png", lambda figure: drawn.append(figure) or to_png(figure))
    return drawn
