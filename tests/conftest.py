import gc
import os
import signal
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, on cores that other tests need.
# On Linux, a worker then keeps the memory that it frees. Asking the system again takes a twentieth of the suite's time.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", "33554432")
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", "1073741824")
os.environ["MPLBACKEND"] = "agg"  # On a desktop, a figure would otherwise open a window.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Each process that a test starts would compile all the source again.

import pytest
from hypothesis import settings

from agents.jit import cache, kernels
from sim.app import compiling_ahead
from sim.first_use import Costs
from sim.run import kernels as run_kernels

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts a background job with Ctrl+C ignored.
gc.set_threshold(50_000)  # The compiler leaves millions of objects, which are slow to search for garbage.
compiling_ahead.QUIET_SECONDS = 3600  # A window in a test must not set off the compiling of every agent.
run_kernels.LOOP_COSTS = run_kernels.READING_COSTS = Costs(0.0, 1e-6)  # Even a short run tests the machine code.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


def pytest_collection_finish():
    gc.freeze()  # The tests and the libraries are then never searched for garbage.


@pytest.fixture(scope="session", autouse=True)
def away_from_the_users_folder(tmp_path_factory):
    """Windows that tests open, in this process or another, keep their state here."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TDLAB_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session", autouse=True)
def each_kernel_compiled_once(tmp_path_factory):
    """A worker that needs what another is compiling waits, and then loads it."""
    folder, compile_kernel = tmp_path_factory.getbasetemp().parent, kernels._Code._load

    def in_turn(code):
        claim = folder / f"compiling-{cache.digest(code.function.__name__, code.kinds)}"
        deadline = time.monotonic() + 60
        while claim.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        claim.touch()
        try:
            return compile_kernel(code)
        finally:
            claim.unlink(missing_ok=True)

    with pytest.MonkeyPatch.context() as patch:
        if "PYTEST_XDIST_WORKER" in os.environ:
            patch.setattr(kernels._Code, "_load", in_turn)
        yield
