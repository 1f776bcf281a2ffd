import pytest

from tests.classroom.notebooks import master


@pytest.fixture(scope="session")
def assignment(tmp_path_factory):
    """The assignment on Procrustes."""
    from fhlib.classroom.grading.masters import generate

    return generate(master("procrustes"), tmp_path_factory.mktemp("assignment"))
