"""The disk cache of compiled code, tried on a copy of `agents` with a tiny kernel."""

import importlib
import inspect
import itertools
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import pytest

import agents
from agents.jit import cache, fingerprints, kernels, libraries
from agents.jit.compiler import matrix_calls
from agents.jit.decorators import compiled, inline

PROGRAM = """
import sys
from agents.jit.kernels import kernel
from agents.algorithm import td_target

def probe(reward):
    return td_target(reward, 0.5, max(10.0, int(reward)), False).value

answer = kernel(probe, 1.0)(1.0)
whole = " by the whole of Numba" * ("numba.np.linalg" in sys.modules)
print(answer, f"compiled{whole}" if "numba" in sys.modules else "cached")
"""


def fresh_tree(folder):
    shutil.copytree(Path(agents.__file__).parent, folder / "agents", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "program.py").write_text(PROGRAM)
    return folder


@pytest.fixture(scope="module")
def first_starts(tmp_path_factory):
    """A tree that two processes have started in at once, and what they printed."""
    tree = fresh_tree(tmp_path_factory.mktemp("first"))
    return tree, [output(process) for process in (launch(tree), launch(tree))]


@pytest.fixture
def tree(first_starts, tmp_path):
    return shutil.copytree(first_starts[0], tmp_path / "copy")


def launch(tree, **variables):
    environment = os.environ | {"TDLAB_CACHE_DIR": str(tree / "cache")} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen([sys.executable, "-B", "program.py"], cwd=tree, env=environment, text=True, **pipes)


def output(process):
    return process.communicate()[0].strip()


def cached(tree):
    return sorted(tree.glob("cache/**/*.code"))


def test_two_first_starts_at_once_leave_a_good_cache(first_starts, tree):
    assert sorted(first_starts[1]) in (["6.0 cached", "6.0 compiled"], ["6.0 compiled", "6.0 compiled"])
    assert output(launch(tree)) == "6.0 cached"


def test_an_edit_to_an_agent_takes_effect_on_the_next_start(tree):
    old, rules = cached(tree), tree / "agents" / "algorithm.py"
    rules.write_bytes(rules.read_bytes().replace(b"reward + gamma * next_value", b"reward - gamma * next_value"))
    assert output(launch(tree)) == "-4.0 compiled"
    assert len(set(cached(tree)) - set(old)) == len(old) == 1


def zero_some_machine_code(file):
    """The file still loads, so only a checksum can tell."""
    data = file.read_bytes()
    start = data.index(b"\x7fELF") + 64 if sys.platform == "linux" else 500
    file.write_bytes(data[:start] + bytes(512) + data[start + 512 :])


def cut_short(file):
    file.write_bytes(file.read_bytes()[:40])


@pytest.mark.parametrize("damage", [zero_some_machine_code, cut_short])
def test_a_damaged_cache_is_made_again(tree, damage):
    (file,) = cached(tree)
    damage(file)
    assert output(launch(tree)) == "6.0 compiled"
    assert cache.read(file)


def test_damaged_matrix_routines_are_made_again(tmp_path, monkeypatch):
    libraries.load_matrix_routines()
    zero_some_machine_code(Path(shutil.copy(cache.file_for("matrices"), tmp_path)))

    def write_shared():
        raise NotImplementedError

    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(matrix_calls, "write_shared", write_shared)  # Really compiling takes seconds.
    with pytest.raises(NotImplementedError):
        inspect.unwrap(libraries.load_matrix_routines)()


def test_it_runs_where_no_cache_can_be_written(tmp_path):
    tree = fresh_tree(tmp_path)
    blocked = tree / "cache"
    blocked.write_text("A file where the folder would go stops an administrator too.")
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(blocked))
    assert output(launch(tree, **homes)) == "6.0 compiled"
    assert not list(tree.rglob("*.code"))


def test_a_background_thread_has_another_process_compile(tree):
    program = PROGRAM.replace(
        "kernel(probe, 1.0)(1.0)", "background(kernel, best_value, (1.0, 2.0)).result()((1.0, 6.0))"
    )
    imports = "from concurrent.futures import ThreadPoolExecutor\nfrom agents.exploration import best_value\n"
    (tree / "program.py").write_text(f"{imports}background = ThreadPoolExecutor().submit\n{program}")
    assert output(launch(tree)) == "6.0 cached"


def test_code_that_needs_all_of_numba_compiles_and_loads_again(tree):
    probe = "float(np.exp(0.0)) * math.gamma(sum((reward, 1.0)) + td_target(reward, 0.5, 2.0, False).value)"
    program = PROGRAM.replace("td_target(reward, 0.5, max(10.0, int(reward)), False).value", probe)
    program = program.replace('"numba"', '"agents.jit.compiler.calls"')
    (tree / "program.py").write_text("import math, numpy as np" + program)
    assert [output(launch(tree)) for _ in range(2)] == ["6.0 compiled by the whole of Numba", "6.0 cached"]


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: max(a, b),
        lambda a, b: min(a, b),
        lambda a, b: max((a, 1.0, b)) - min((b, a)),
        lambda a, b: min(2, a) + max(0, 1, b),
        lambda a, b: int(a) + int(a > b) if abs(a) < 9 else 0,
    ],
)
def test_compiled_max_min_and_int_are_pythons(function):
    code = kernels.kernel(function, 0.0, 0.0)
    for pair in itertools.product([-2.5, -0.0, 0.0, 2.5, math.inf, math.nan], repeat=2):
        assert repr(code(*pair)) == repr(float(function(*pair)))


CHANGING = """
import importlib, pathlib, part
from agents.jit.kernels import kernel

print(kernel(part.scaled, 1)(1), end=" ")
part.SCALE = 5
print(kernel(part.scaled, 1.0)(1.0), end=" ")
pathlib.Path("part.py").write_text(pathlib.Path("part.py").read_text() + " + 10")
importlib.reload(part)
print(kernel(part.scaled, 1)(1))
"""


def test_a_changed_constant_and_a_reloaded_module_reach_the_code_that_is_compiled_next(tree):
    part = "from agents.jit.decorators import inline\nSCALE = 2\n@inline\ndef scaled(x):\n    return SCALE * x"
    (tree / "part.py").write_text(part)
    (tree / "program.py").write_text(CHANGING)
    assert output(launch(tree)) == "2.0 5.0 12.0"


SCALER = """
from typing import NamedTuple
from agents.jit.decorators import compiled
from factors import FACTOR

@compiled
class Scaler(NamedTuple):
    value: float

    def scaled(self):
        return self.value * FACTOR * {}
"""
TWO_SCALERS = """
import first, second
from agents.jit.kernels import kernel

def probe(scaler):
    return scaler.scaled()

print([kernel(probe, each)(each) for each in (first.Scaler(1.0), second.Scaler(1.0))])
"""


def test_classes_outside_the_tree_neither_share_code_by_name_nor_keep_it_after_an_edit(tree):
    files = {"program": TWO_SCALERS, "first": SCALER.format(2), "second": SCALER.format(3), "factors": "FACTOR = 1"}
    for name, text in files.items():
        (tree / f"{name}.py").write_text(text)
    assert output(launch(tree)) == "[2.0, 3.0]"
    (tree / "second.py").write_text(SCALER.format(5))
    assert output(launch(tree)) == "[2.0, 5.0]"
    (tree / "factors.py").write_text("FACTOR = 10")
    assert output(launch(tree)) == "[20.0, 50.0]"


@compiled
class Slip(NamedTuple):
    gamma: float

    def discounted(self, value):
        return self.gama * value


def test_a_typo_in_a_compiled_method_is_shown_once_with_its_line():
    with pytest.raises(TypeError, match="Unknown attribute 'gama'") as caught:
        kernels.kernel(lambda slip: slip.discounted(1.0), Slip(0.9))
    assert str(caught.value).count("self.gama * value") == 1 and len(str(caught.value).splitlines()) < 10


class Inner(NamedTuple):
    grid: np.ndarray
    flag: bool


@compiled
class Outer(NamedTuple):
    nothing: None
    inners: tuple[Inner, ...]
    place: tuple[int, int]
    scale: float

    def total(self, start, power=1):
        for inner in self.inners:
            start += self.scale * inner.grid[self.place] ** power if inner.flag else inner.grid.size
        return start + self[2][1]


@inline
def total(outer, start):
    return outer.total(start) + outer.total(power=2, start=0.0)


def test_every_kind_of_argument_reaches_compiled_code_whole():
    grid = np.arange(60.0).reshape(6, 10)
    for order in (grid, grid.T, grid[::-2, 1::3]):
        outer = Outer(None, (Inner(order, True), Inner(order, np.False_)), (2, np.int32(1)), -0.5)
        code = kernels.kernel(total, outer, 1.0)
        assert code(outer, 1.0) == total(outer, 1.0)
        other = outer._replace(place=(1, 2), scale=3.0)
        assert code(other, 7.0) == total(other, 7.0) != total(outer, 7.0)


def test_an_exception_in_compiled_code_is_not_lost():
    code = kernels.kernel(lambda values, index: values[index], (1.0, 2.0), 0)
    assert code((1.0, 2.0), 1) == 2
    with pytest.raises(RuntimeError, match="raised an exception"):
        code((1.0, 2.0), 2)


def test_a_wrong_call_in_compiled_code_names_the_function():
    with pytest.raises(TypeError, match=r"Slip\.discounted: missing a required argument: 'value'"):
        kernels.kernel(lambda slip: slip.discounted(), Slip(0.9))


@inline
def misspelt(value):
    return valeu  # noqa: F821


def test_a_misspelt_variable_is_reported_with_its_function_and_file():
    with pytest.raises(TypeError, match=r"(?s)misspelt, at line \d+ of .*test_compiling\.py.*'valeu' is not defined"):
        kernels.kernel(lambda value: misspelt(value), 1.0)


@compiled
class Holder(NamedTuple):
    inner: tuple

    def held(self):
        return self.inner.held()


@inline
def held_by(part):
    return part.held()


def test_one_function_can_take_two_classes_of_the_same_name():
    def part(factor):
        @compiled
        class Part(NamedTuple):
            value: float

            def held(self):
                return factor * self.value

        return Part(1.0)

    parts = part(2.0), part(30.0)
    assert kernels.kernel(lambda first, second: held_by(first) + held_by(second), *parts)(*parts) == 32


def test_a_tuple_can_be_written_to_a_row_although_the_small_numba_cannot():
    def fill(grid):
        grid[1, :] = (3.0, 4.0)

    kernels.kernel(fill, grid := np.zeros((2, 2)))(grid)
    assert grid.tolist() == [[0, 0], [3, 4]]


def test_a_class_that_is_defined_again_as_in_a_notebook_gets_new_code():
    for factor in 1.0, 2.0:

        @compiled
        class Part(NamedTuple):
            row: np.ndarray

            def held(self):
                return factor * self.row[0]  # noqa: B023

        holder = Holder(Part(np.ones(1)))
        assert kernels.kernel(Holder.held, holder)(holder) == factor


PACKAGE = {
    "__init__": "",
    "numbers": "ROW = (1.0, 2.0)\nRATE = 3.0",
    "helper": "from agents.jit.decorators import inline\n@inline\ndef double(x):\n    return 2 * x",
    "probe": "import time\nfrom . import numbers\nfrom .helper import double\nfrom .numbers import ROW\n"
    "began = time.time_ns()\ndef probe(x):\n    return double(x) + ROW[0] + numbers.RATE",
}


@pytest.mark.parametrize(
    ("file", "old", "new"), [("numbers", "1.0", "5.00"), ("numbers", "3.0", "5.00"), ("helper", "2 *", "30 *")]
)
def test_a_fingerprint_follows_all_that_the_code_names_and_nothing_else(file, old, new, tmp_path, monkeypatch):
    def fingerprint(files):
        for name, text in files.items():
            (tmp_path / "probed" / f"{name}.py").write_text(text)
        with mock.patch.dict(sys.modules):
            importlib.import_module("probed.probe")
            return fingerprints.fingerprint(["probed.probe"])

    (tmp_path / "probed").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    first = fingerprint(PACKAGE)
    assert fingerprint(PACKAGE) == first != fingerprint({file: PACKAGE[file].replace(old, new)})
