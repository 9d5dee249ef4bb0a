"""Runs the manual's examples, in order and in one folder for each page, and follows its links."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from command_line import ROOT, tdlab

from sim.cli.commands import PARSERS
from sim.experiments.batch import can_restart

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)#]+)[^)]*\)")


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["commands.md", "extending.md", "python.md"])
def test_every_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Run by run, a small sweep uses the loops that other tests have compiled already.
    monkeypatch.setattr("sim.experiments.sweep.can_restart", lambda run: "walk" in run.world.name and can_restart(run))
    blocks = BLOCK.findall(page(name))
    assert {language for language, _ in blocks} in ({"sh", "python"}, {"python"})
    for language, code in blocks:
        if file := re.match(r"# (\w+\.py)\n", code):
            Path(file[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, {})
        else:
            for line in code.splitlines():
                ran = tdlab(line.removeprefix("tdlab "))
                assert (ran.status, ran.err) == (0, "") and ran.out, line
                assert all(Path(file).stat().st_size for file in re.findall(r"\w+\.(?:tdlab|csv|png)", line))


def test_every_relative_link_points_to_a_file():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(path, link) for path in pages for link in RELATIVE_LINK.findall(path.read_text(encoding="utf-8"))]
    assert links
    assert [(path.name, link) for path, link in links if not (path.parent / link).is_file()] == []


@pytest.mark.parametrize("command", PARSERS)
def test_every_flag_is_documented(command):
    flags = set(re.findall(r"--[\w-]+", PARSERS[command]().format_help()))
    documented = set(re.findall(r"--[\w-]+", page("commands.md")))
    assert {flag for flag in flags - documented if not flag.startswith("--no-")} == set()


@pytest.mark.parametrize("name", ["../README.md", "window.md", "lessons.md"])
def test_the_commands_that_open_a_window_or_record_run_briefly(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    monkeypatch.setattr("sim.cli.voice.open_voice", lambda *_, **__: SimpleNamespace(say=lambda speech: ()))
    lines = re.findall(r"^tdlab (.*?)(?: +#.*)?$", page(name), re.MULTILINE)
    assert lines
    for line in lines:
        if line.startswith("record"):
            line += " --size 320x180" if ".pdf" in line else " --seconds 0.5"
        elif line.startswith("--") and "--headless" not in line:
            line += " --headless --frames 2"
        ran = tdlab(line)
        assert (ran.status, ran.err) == (0, ""), line
