import pytest
from coarse import uncompiled_and_coarse
from uncompiled import uncharted


@pytest.fixture(autouse=True)
def _plain_python(request):
    if request.node.name.startswith("test_compiled"):
        yield
        return
    with uncompiled_and_coarse(), uncharted():
        yield
