import pytest
from uncompiled import uncharted, uncompiled


@pytest.fixture(autouse=True)
def _plain_python(monkeypatch, request):
    """A slice of a few points can be read without compiling anything."""
    if request.node.name.startswith("test_compiled"):
        yield
        return
    monkeypatch.setattr("sim.inside.generalisation.POINTS", 4)
    with uncompiled(), uncharted():
        yield
