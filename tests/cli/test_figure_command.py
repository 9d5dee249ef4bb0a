"""`tdlab figure`: its list, its files and its refusals, and that a copied script stands alone."""

import ast
import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from command_line import ROOT, refusal, rows, tdlab

from sim.figures.catalog import SCRIPTS, load_script

NAMES = "3.2 3.5 4.1 example-6.2 example-6.5 example-6.6 6.2 6.3 6.5 7.2 8.2 8.4 8.5 9.1 10.1 11.2 12.3 12.6 12.8"


def test_the_list_and_the_gallery_have_every_figure_in_the_books_order():
    lines = [line.split(maxsplit=1) for line in tdlab("figure --list").out.splitlines()]
    assert [name for name, _ in lines] == NAMES.split()
    gallery = (ROOT / "docs" / "figures.md").read_text(encoding="utf-8")
    assert re.findall(r"!\[(\S+)\]\(figures/", gallery) == NAMES.split()


def test_it_writes_the_picture_and_its_numbers():
    ran = tdlab("figure 3.2 grid.svg --csv grid.csv --runs 5")
    assert ran.status == 0 and "--runs has no effect" in ran.err
    assert "<svg" in Path("grid.svg").read_text(encoding="utf-8")
    cell = rows("grid.csv")[1]
    assert (cell["row"], cell["column"], round(float(cell["value"]), 1)) == ("1", "2", 8.8)


@pytest.mark.parametrize(("flag", "runs"), [("--runs 7", 7), ("", 10_000)])
def test_the_runs_reach_the_script_and_the_csv_has_no_rounding_noise_or_nan(flag, runs, monkeypatch):
    script = load_script("6.5")
    monkeypatch.setattr(script, "experiment", lambda runs: {"runs": np.array([runs + 1e-15]), "α": np.array([np.nan])})
    monkeypatch.setattr(script, "draw", lambda data: plt.figure(figsize=(1, 1)))
    assert tdlab(f"figure 6.5 bias.png --csv bias.csv {flag}").status == 0
    assert Path("bias.csv").read_text(encoding="utf-8-sig") == f"runs,α\n{runs},\n"


def test_a_copied_script_shows_its_figure_and_is_never_overwritten(monkeypatch):
    assert tdlab("figure 3.2 mine.py").status == 0
    shown = []
    monkeypatch.setattr(plt, "show", lambda: shown.extend(text.get_text() for text in plt.gca().texts))
    runpy.run_path("mine.py", run_name="__main__")
    plt.close()
    assert any(text.startswith(("8.8", "8.79")) for text in shown)

    Path("mine.py").write_text("my changes")
    assert "already exists" in refusal("figure 3.2 mine.py")
    assert Path("mine.py").read_text() == "my changes"


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_needs_only_the_public_api(name):
    nodes = list(ast.walk(ast.parse(SCRIPTS[name].read_bytes())))
    imports = {ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)}
    assert {line for line in imports if not re.match(r"\w+ (numpy|matplotlib)\b", line)} == {"from sim import api"}
    assert not {node.attr for node in nodes if isinstance(node, ast.Attribute)} & {"run", "world", "table"}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "--list"),
        ("7.2", "name a figure and a file"),
        ("7.3 a.png", "no figure called '7.3'"),
        ("7.2 a.jpg", ".png"),
        ("7.2 nowhere/a.png", "cannot write"),
        ("7.2 a.py --csv a.csv", "only copies"),
    ],
)
def test_a_mistake_is_refused_before_any_work(line, words):
    assert words in refusal(f"figure {line}")
    assert not list(Path().iterdir())
