"""Reads the manual's pages and the examples in them."""

import re
from typing import NamedTuple

from command_line import ROOT

PAGES = sorted(path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^( *)```(.*)\n((?:.*\n)*?) *```$", re.MULTILINE)


class Block(NamedTuple):
    language: str
    text: str
    file: str | None  # The name that the reader is told to save it under.


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page):
    """A file is named by a first line such as "# near.py", or by the words "as `risky.txt`:" just before it."""
    whole = read(page)
    for found in FENCED.finditer(whole):
        text = re.sub(rf"(?m)^{found[1]}", "", found[3])
        file = re.match(r"# ([\w-]+\.\w+)\n", text) or re.search(r"as\s`([\w-]+\.\w+)`:\s*\Z", whole[: found.start()])
        yield Block(found[2], text, file and file[1])


def examples(page, language):
    return [block.text for block in blocks(page) if block.language == language]


def prose(page):
    return FENCED.sub("", read(page))
