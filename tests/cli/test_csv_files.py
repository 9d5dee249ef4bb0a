"""Every CSV file comes from one writer, which keeps users' text as text in a spreadsheet."""

import codecs
import csv
from pathlib import Path

import numpy as np
from command_line import ROOT, report
from uncompiled import uncompiled

from sim.csv_files import write_csv


def cells(path):
    return list(csv.reader(Path(path).read_text("utf-8-sig").splitlines()))


def test_only_text_that_a_spreadsheet_would_change_gets_an_apostrophe():
    misread = ["=A1", " +1", "-x", "@home", "1/2", "007", "1e5", "(3)", ".5", "12345678901234567"]
    plain = ["12", "up", "64x64", "2024_zoë.py", "α = 0.1", "←"]
    write_csv(Path("a.csv"), [misread, plain, ["\t=A1", "a\nb", -1, np.float64(-0.5), np.nan, None, True]])
    assert cells("a.csv") == [[f"'{text}" for text in misread], plain, ["' =A1", "a b", "-1", "-0.5", "", "", "True"]]


@uncompiled()
def test_a_name_is_written_alike_in_every_file_and_marked_as_utf_8_once():
    Path("=日本.txt").write_text("state, action, next, chance, reward\n=日本.txt, go, end, 1, 1\n", "utf-8")
    report("sweep --world =日本.txt --seeds 1 --episodes 5 --jobs 1 --csv runs.csv --curves curves.csv")
    report("train --world =日本.txt --steps 5 --trace trace.csv --csv episodes.csv")
    for name in ("runs.csv", "curves.csv", "trace.csv"):
        data = Path(name).read_bytes()
        assert data.startswith(codecs.BOM_UTF8) and data.count(codecs.BOM_UTF8) == 1
        assert "'=日本.txt" in cells(name)[1]


@uncompiled()
def test_a_file_of_plain_ascii_has_no_mark_to_spoil_its_first_heading():
    report("sweep --world commute --seeds 1 --episodes 5 --jobs 1 --csv runs.csv")
    report("train --world commute --steps 5 --trace trace.csv --csv episodes.csv")
    assert all(Path(name).read_bytes().isascii() for name in ("runs.csv", "trace.csv", "episodes.csv"))


def test_a_letter_in_a_late_row_marks_the_whole_file():
    write_csv(Path("a.csv"), [["name"]] * 25_000 + [["zoë"]])
    assert Path("a.csv").read_bytes() == ("name\n" * 25_000 + "zoë\n").encode("utf-8-sig")


def test_no_other_module_writes_csv():
    sources = {path.name: path.read_text("utf-8") for path in (ROOT / "sim").rglob("*.py")}
    assert [name for name, text in sources.items() if "csv.writer" in text or "DictWriter" in text] == ["csv_files.py"]
