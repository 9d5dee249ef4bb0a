"""Runs the manual's examples, in order and in one folder for each page, and follows its links.

Long runs are cut short. Commands that install, test or measure cannot run here, so only what they name is looked for.
"""

import re
import runpy
import tomllib
import wave
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
from command_line import ROOT, arguments, tdlab
from manual import PAGES, blocks, examples, prose, read
from uncompiled import uncompiled

from sim.app.keys import BINDINGS, CONTROL
from sim.app.lessons.loading import read_lesson
from sim.cli.commands import PARSERS, parse
from sim.speech.voices import open_voice
from sim.worlds.catalog import parse_world

MOST = {"steps": 200, "episodes": 2, "seeds": 2, "frames": 12}
NOT_RUN = re.compile(r"(\S*[/\\])?((pip|pytest|uv)\b|(py|python3?) -m (venv|benchmarks\.))|\.venv[/\\]\w+[/\\]tdlab$")


def shortened(line):
    """The command as it is written must parse, and the one that is returned is over soon."""
    args = parse(arguments(line))
    for name, most in MOST.items():
        if (getattr(args, name, None) or 0) > most:
            line += f" --{name} {most}"
    if args.command == "sweep" and not (args.steps or args.episodes):
        line += f" --episodes {MOST['episodes']}"
    elif args.command in ("window", "watch") and not args.headless:
        line += " --headless --frames 2"
    elif args.command == "record":
        line += " --size 320x180" + " --seconds 0.1" * (args.file.suffix != ".pdf")
    elif args.command == "figure" and not args.list and args.out.suffix != ".py":
        line += " --runs 1"
    elif args.command == "evaluate":
        line += " --step-limit 50"
    return line, [getattr(args, name) for name in args.outputs if getattr(args, name)]


def run_command(line):
    if NOT_RUN.match(line):
        look_for_what_it_names(line)
        return
    assert line.split()[0] == "tdlab", f"no way to run {line!r}"
    line, outputs = shortened(line.removeprefix("tdlab"))
    # A lesson or a figure can take a million steps, with loops that other tests compile anyway.
    # A window's map takes thousands of readings, so those are compiled too.
    draws_maps = re.search("--headless|^ record", line)
    with nullcontext() if re.search("--lesson|^ figure", line) else uncompiled(reading=not draws_maps):
        ran = tdlab(line)
    assert (ran.status, ran.err) == (0, ""), line
    assert all(path.stat().st_size for path in outputs), line


def look_for_what_it_names(line):
    extras = tomllib.loads(read("pyproject.toml"))["project"]["optional-dependencies"]
    assert all(find_spec(module) for module in re.findall(r"-m (\w+\.\w+)", line)), line
    assert all((ROOT / script).is_file() for script in re.findall(r"\w+/[\w/]+\.py\b", line)), line
    assert set(re.findall(r"\[(\w+)\]", line)) <= set(extras), line


def run_commands(block):
    for line in block.text.splitlines():
        for command in filter(None, re.sub(r"(^| +)#.*", "", line).split(" && ")):
            run_command(command)


def run_session(block):
    """A command and its output, in which a line of three dots stands for any lines."""
    command, shown = block.text.removeprefix("$ tdlab ").split("\n", 1)
    assert re.fullmatch(".*".join(map(re.escape, shown.split("...\n"))), tdlab(command).out, re.DOTALL), command


def run_python(block):
    """A file is run by the command that names it."""
    code = compile(block.text, block.file or "example", "exec")
    if not block.file:
        with uncompiled():
            exec(code, {})


def load_lesson(block):
    """Scenes on their own are added to the page's latest lesson."""
    path = Path("latest lesson.toml")
    start = path.read_text(encoding="utf-8") if block.text.startswith("[[step]]") else ""
    path.write_text(f"{start}\n{block.text}", encoding="utf-8")
    read_lesson(path)


def load_world(block):
    parse_world(block.text, "example")


def hold_no_example(block):
    """Plain text is for diagrams and messages."""
    assert not re.search(r"^(\$ )?tdlab [\w-]|^\[\[", block.text, re.MULTILINE), "give this block its language"


RUNNERS = {
    "sh": run_commands,
    "bat": run_commands,
    "console": run_session,
    "python": run_python,
    "toml": load_lesson,
    "maze": load_world,
    "csv": load_world,
    "text": hold_no_example,
}


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """It holds what the pages take the reader to have: a class's submissions, and a recording."""
    monkeypatch.chdir(tmp_path)
    for folder in ("docs", "submissions", "mine"):
        Path(folder).mkdir()
    Path("submissions/lake.py").write_text(examples("docs/homework.md", "python")[0], encoding="utf-8")
    with wave.open("mine/1.wav", "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    # A synthetic voice would have to be downloaded, so a silent one takes its place.
    silent = SimpleNamespace(say=lambda speech: ())
    monkeypatch.setattr("sim.cli.voice.open_voice", lambda name, **_: open_voice(name) if name == "mine" else silent)
    # One recording leaves the other scenes silent, which a note would say.
    monkeypatch.setattr("sim.speech.recordings.Recordings.notes", lambda *_: ())


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in read(page)])
def test_every_example_runs(page, readers_folder):
    assert "```" not in prose(page)
    for block in blocks(page):
        assert block.language in RUNNERS, f"no way to run this block:\n{block.text}"
        if block.file:
            Path(block.file).write_text(block.text, encoding="utf-8")
            assert block.language != "python" or any(block.file in each.text for each in blocks(page) if not each.file)
        RUNNERS[block.language](block)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    def leads_somewhere(file, anchor):
        target = (ROOT / page).parent / file if file else ROOT / page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page))
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_the_benchmarks_and_scripts_that_sentences_name_exist():
    commands = [command for page in PAGES for command in re.findall(r"`(python [^`]*)`", prose(page))]
    assert commands
    for command in commands:
        look_for_what_it_names(command)


def test_the_reference_is_up_to_date():
    reference = runpy.run_path(ROOT / "docs" / "make_reference.py")["reference"]
    assert read("docs/commands.md") == reference(), "run python -m docs.make_reference"


def test_the_reference_names_every_flag_and_key():
    flags = {flag for parser in PARSERS.values() for flag in parser().flags() if not flag.startswith(("-h", "--no-"))}
    caps = {binding.cap.replace(CONTROL, "Ctrl") for binding in BINDINGS.values()}
    assert [name for name in flags | caps if f"`{name}`" not in read("docs/commands.md")] == []
