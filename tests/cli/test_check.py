"""`tdlab check`: a submission costs only its own row, and the results are fit for a gradebook."""

import csv
import os
import re
import signal
import sys
import time
from pathlib import Path

import pytest
from command_line import ROOT, refusal, start, strict_json, tdlab

from sim.cli.check_report import text_report, write_marks
from sim.cli.commands import CHECKED_RULES
from sim.homework.judging import formulas
from sim.homework.marking import scratch
from sim.homework.marking.result import Result
from sim.homework.marking.runner import find_submissions, passed_over

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and a limit on memory")
RIGHT = """
import gymnasium as gym, numpy as np
env, Q = gym.make("CliffWalking-v1", max_episode_steps=50), np.zeros((48, 4))
for _ in range(10):
    s, done = env.reset()[0], False
    while not done:
        a = env.action_space.sample() if np.random.rand() < 0.3 else Q[s].argmax()
        s2, r, terminated, truncated, _ = env.step(a)
        Q[s, a] += 0.5 * (r + 0.9 * Q[s2].max() * (not terminated) - Q[s, a])
        s, done = s2, terminated or truncated
"""
# It needs a display and sound, and then waits for its window to be closed.
PYGAME = """
import pygame
pygame.init()
pygame.display.set_mode((9, 9)).blit(pygame.Surface((3, 3)).convert(), pygame.mouse.get_pos())
pygame.mixer.music.stop()
while not (pygame.key.get_pressed()[pygame.K_q] or pygame.event.get()):
    pygame.time.Clock().tick(1)
"""
# It notes its process where the test can see it, which is outside its scratch folder.
LOOP = """
import os, pathlib
pathlib.Path({!r}, str(os.getpid())).touch()
while True: pass
"""


@pytest.fixture
def folder(tmp_path_factory, monkeypatch):
    tmp_path = tmp_path_factory.mktemp("c")  # Short, so that there is room for the fork server's socket.
    for name in ("class", "temp", "pids"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "class")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    return tmp_path


def submit(**sources):
    for name, source in sources.items():
        Path(f"{name}.py").write_text(source, encoding="utf-8")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def alive(folder):
    def running(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
        except OSError:
            return False

    return [path.name for path in (folder / "pids").iterdir() if running(path.name)]


def marks(path="marks.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@linux
def test_each_accident_costs_only_its_own_row_and_leaves_nothing_behind(folder):
    loop = LOOP.format(str(folder / "pids"))
    submit(
        asks="import sys; [name] = sys.stdin",
        exits="import os; os._exit(3)",
        forks="import os\nif not os.fork():" + loop.replace("\n", "\n    ") + "\nimport time; time.sleep(0.1)" + RIGHT,
        hungry="import numpy; numpy.empty(3 * 2**30, 'u1')" + RIGHT,
        noisy="import os; print('🙂' * 99999); os.write(1, b'x'); os.write(2, b'x')" + RIGHT,
        plays=RIGHT + PYGAME,
        segfaults="import ctypes; ctypes.string_at(0)",
        uses="from lib.rates import ALPHA\nassert open('lib/data.txt').read() == 'mine'\n"
        "open('lib/data.txt', 'w').close(); open(__file__ + '.out', 'w').close()" + RIGHT,
        wrong=RIGHT.replace("+=", "-="),
    )
    Path("lib").mkdir()
    Path("lib/rates.py").write_text("ALPHA = 0.5")
    Path("lib/data.txt").write_text("mine")
    before = sorted(Path().rglob("*"))
    process = start("check . --json --csv ../marks.csv")
    out, err = process.communicate(timeout=100)
    results = {Path(each["file"]).stem: each for each in strict_json(out)["results"]}
    assert (process.returncode, err) == (1, b"tdlab: lib is not checked. If it is a submission, name it too.\n")
    assert {name: each["verdict"] for name, each in results.items()} == (
        {"asks": "failed"}
        | dict.fromkeys(["exits", "hungry", "segfaults"], "unchecked")
        | dict.fromkeys(["forks", "noisy", "plays", "uses"], "right")
        | {"wrong": "wrong"}
    )
    assert "Segmentation fault" in results["segfaults"]["message"]
    assert [row["mark"] for row in marks("../marks.csv")] == ["0", "", "1", "", "1", "1", "", "1", "0"]
    assert sorted(Path().rglob("*")) == before and Path("lib/data.txt").read_text() == "mine"
    assert list((folder / "temp").iterdir()) == [] and list((folder / "pids").iterdir())
    eventually(lambda: not alive(folder))


def test_the_manuals_script_is_right_and_its_mistake_gets_the_row_that_the_manual_shows(folder):
    homework, marking = ((ROOT / "docs" / page).read_text(encoding="utf-8") for page in ("homework.md", "marking.md"))
    script = re.search(r"```python\n(.*?)```", homework, re.DOTALL)[1]
    Path("lake.py").write_text(script, encoding="utf-8")
    assert tdlab("check lake.py --rule q-learning --csv marks.csv").status == 0
    assert [(row["mark"], row["alpha"], row["gamma"], row["notes"]) for row in marks()] == [("1", "0.1", "0.95", "")]

    Path("submissions").mkdir()
    Path("submissions/lake.py").write_text(script.replace("[next_state].max", "[next_state].argmax"), encoding="utf-8")
    assert tdlab(re.search(r"^tdlab (check .*)", marking, re.MULTILINE)[1]).status == 1
    (row,) = marks()
    assert "| {} | {mark} | {verdict} | {fault} | {line} |".format(Path(row["file"]).as_posix(), **row) in marking


def test_the_status_is_0_only_if_all_are_right_and_a_loop_is_stopped(folder):
    submit(right=RIGHT, loops="while True: pass")
    right, loops = tdlab("check right.py ./right.py"), tdlab("check loops.py --seconds 0.2")
    assert (right.status, right.out.split()[:2], right.out.count("right.py")) == (0, ["right", "right.py"], 1)
    assert (loops.status, loops.out.split()[0]) == (1, "unchecked") and "after 0.2 s, and was at line 1" in loops.out


@linux
@pytest.mark.parametrize(("ending", "temp"), [("SIGINT", ""), ("SIGKILL", ""), ("SIGKILL", "too long" * 15)])
def test_an_interrupt_keeps_the_rows_and_no_ending_leaves_a_process(folder, ending, temp, monkeypatch):
    (temp := folder / "temp" / temp).mkdir(exist_ok=True)
    monkeypatch.setenv("TMPDIR", str(temp))
    submit(b=LOOP.format(str(folder / "pids")), **({"a": RIGHT, "c": RIGHT} if ending == "SIGINT" else {}))
    process = start("check . --jobs 1 --json --csv marks.csv")
    eventually(lambda: alive(folder))
    os.kill(process.pid, signal.Signals[ending])
    out, err = process.communicate(timeout=60)
    eventually(lambda: not alive(folder))
    if ending == "SIGINT":
        assert (process.returncode, strict_json(out)["interrupted"]) == (130, True) and b"1 of 3" in err
        assert [row["file"] for row in marks()] == ["a.py"]
    assert list(temp.glob(".tdlab-*")) == []


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("missing.py", "no such file"),
        ("../pids", "no .py file or notebook"),
        ("notes.txt", "not a .py file"),
        (". --csv a.py", "never replaced"),
        (". --csv nowhere/marks.csv", "cannot write"),
        (". --seconds 0", "above 0"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(folder, line, reason):
    submit(a=RIGHT)
    Path("notes.txt").touch()
    assert reason in refusal(f"check {line}")


def test_a_pattern_that_the_shell_left_alone_is_expanded(folder):
    files = [Path("ann/lake.py"), Path("bo[1]/lake.py")]
    for file in files:
        file.parent.mkdir()
        file.touch()
    assert find_submissions([Path("*/lake.py")]) == find_submissions(files) == files


def test_inner_folders_are_named_unless_they_are_checked(folder):
    for name in ("early.py", "late/lake.py", "mine.ipynb", "data/q.npy", ".git/hook.py"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    for paths, left in ([Path()], ["late"]), ([Path(), Path("late")], []):
        assert passed_over(paths, find_submissions(paths)) == [*map(Path, left)]


def test_the_copy_takes_the_nearest_neighbours_that_fit(folder, monkeypatch):
    monkeypatch.setattr(scratch, "MAX_NEIGHBOURS", 4)
    monkeypatch.setattr(scratch, "MAX_BYTES", 10)
    Path("a").mkdir()
    for name, size in {"a/far": 1, "big": 11, "near": 5, ".hidden": 1, "script.py": 20}.items():
        Path(name).write_bytes(b"#" * size)
    copy = scratch.copy_with_neighbours(Path("script.py").absolute(), folder / "copy")
    assert {path.name for path in copy.parent.rglob("*")} == {"a", "near", "script.py"}


RESULTS = [
    Result("=1+1.py", "wrong", '@home, "α"\nagain\x1b[2J', "sign", 7, ["-1", "two"], "sarsa", 0.10000001, 0.9),
    Result("Zoë.py", "unchecked", "No table."),
]


def test_the_gradebook_keeps_text_as_text_and_leaves_the_unchecked_unmarked(folder):
    write_marks(Path("marks.csv"), RESULTS)
    assert [list(row.values()) for row in marks()] == [
        ["'=1+1.py", "0", "wrong", "sign", "sarsa", "0.1", "0.9", '\'@home, "α" again [2J', "'-1 two", "7"],
        ["Zoë.py", "", "unchecked", "", "", "", "", "No table.", "", ""],
    ]


def test_the_report_counts_verdicts_and_cannot_move_the_cursor():
    text = text_report(RESULTS)
    assert "\x1b" not in text and "Note: two" in text
    assert text.endswith("2 submissions: 1 wrong, 1 unchecked.\nMistakes: sign 1.")


def test_the_rules_on_offer_are_those_that_can_be_checked():
    assert set(CHECKED_RULES) == set(formulas.RULES)
