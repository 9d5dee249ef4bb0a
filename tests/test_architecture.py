"""Imports run one way, algorithms are known by their descriptions, and runs are read through their readings."""

import ast
import functools
import graphlib
from pathlib import Path

import pytest

from agents.catalog import RULES

ROOT = Path(__file__).parents[1]
LAYERS = [
    "agents",
    "sim.views",
    "sim.user_code",
    "sim.worlds",
    "sim.solver",
    "sim.run",
    "sim.homework",
    "sim.analysis",
    "sim.inside",
    "sim.saving",
    "sim.experiments",
    "sim.plots",
    "sim.api",
    "sim.figures",
    "sim.speech",
    "sim.app",
    "sim.ui",
    "sim.cli",
]  # Each may import those before it.


@functools.cache
def nodes_in(path):
    """Each file is parsed once, and only the kinds of node that these tests look at are kept."""
    kinds = ast.Import, ast.ImportFrom, ast.Compare, ast.MatchValue, ast.Attribute
    return [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, kinds)]


def names_imported(path):
    for node in nodes_in(path):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def imports(folder):
    for path in (ROOT / folder.replace(".", "/")).rglob("*.py"):
        yield from ((path.name, name) for name in names_imported(path))


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it_and_only_the_ui_imports_pygame(layer):
    banned = LAYERS[LAYERS.index(layer) + 1 :] + ["pygame"] * (layer != "sim.ui") + ["sim"] * (layer == "agents")
    found = list(imports(layer))
    assert found
    assert [(file, name) for file, name in found if name.startswith(tuple(banned))] == []


def test_a_view_imports_nothing_that_could_change():
    own = {name for _, name in imports("sim.views") if name.startswith(("sim.", "agents."))}
    others = {name for name in own if not name.startswith(("sim.views.", "sim.numerals."))}
    assert others == {"agents.values.model.Array"}


def test_drawing_knows_only_views():
    """So no drawing function can take a panel, a run, a world or a setting. The rest of the ui drives the app."""
    drivers = {"session.py", "events.py", "still_pictures.py"}
    allowed = ("sim.ui.", "sim.views.", "sim.numerals.", "sim.tex.", "sim.errors.", "sim.files.", "sim.threads.")
    found = [(file, name) for file, name in imports("sim.ui") if name.startswith(("sim.", "agents."))]
    others = {(file, name) for file, name in found if not name.startswith((*allowed, "agents.values.model.Array"))}
    assert {file for file, _ in others} == drivers
    assert [name for _, name in others if not name.startswith("sim.app.") or name.endswith(".Panel")] == []


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count, and so does the __init__ of another package."""
    paths = [path for folder in ("agents", "sim") for path in (ROOT / folder).rglob("*.py")]
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path for path in paths}
    graph = {}
    for module, path in modules.items():
        prefixes = {name.rsplit(".", cut)[0] for name in names_imported(path) for cut in range(name.count(".") + 1)}
        graph[module] = {name for name in prefixes & modules.keys() if not f"{module}.".startswith(f"{name}.")}
    assert "sim.app.lessons.player" in graph["sim.app.opening"]
    graphlib.TopologicalSorter(graph).prepare()  # Its error lists the circle.


def nodes(folder):
    return [(path, node) for path in (ROOT / folder).rglob("*.py") for node in nodes_in(path)]


def test_nothing_outside_agents_asks_which_rule_is_running():
    tests = [(file, node) for file, node in nodes("sim") if isinstance(node, ast.Compare | ast.MatchValue)]
    assert tests
    named = [
        (file, part.lineno)
        for file, node in tests
        for part in ast.walk(node)
        if isinstance(part, ast.Constant) and part.value in RULES
    ]
    assert named == []


def test_the_window_reads_a_run_only_through_its_readings():
    others = {"settings", "resolve", "np", "math", "step"}  # These have a `log` or an `agent` of their own.
    found = {
        (file, ast.unparse(node))
        for file, node in nodes("sim/app")
        if isinstance(node, ast.Attribute) and node.attr in ("log", "agent")
        if ast.unparse(getattr(node.value, "func", node.value)).split(".")[-1] not in others
    }
    assert found == set()
