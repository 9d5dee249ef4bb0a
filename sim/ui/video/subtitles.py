"""A lesson's captions as a SubRip (.srt) file."""

import re
import textwrap
from contextlib import suppress
from pathlib import Path

from sim.files import replacing, write_sparing
from sim.tex.captions import plain

LINE = 80
JOINER = "\u2060"


class Subtitles:
    def __init__(self, fps: int) -> None:
        self._fps, self._frames = fps, 0
        self._starts: list[tuple[int, str]] = []

    def add_frame(self, caption: str) -> None:
        if not self._starts or self._starts[-1][1] != caption:
            self._starts.append((self._frames, caption))
        self._frames += 1

    def text(self) -> str:
        ends = [*(start for start, _ in self._starts), self._frames][1:]
        cues = [(start, end, words) for (start, words), end in zip(self._starts, ends, strict=True) if words]
        return "".join(
            f"{number}\n{self._clock(start)} --> {self._clock(end)}\n{_literal(plain(words))}\n\n"
            for number, (start, end, words) in enumerate(cues, 1)
        )

    def write(self, path: Path) -> Path:
        """Writes the file and returns its path, which is beside `path` if that holds other captions."""
        with suppress(OSError, UnicodeError):
            if path.is_file() and path.read_text(encoding="utf-8") == self.text():
                return path
        return write_sparing(path, path.suffix, self._write)

    def _write(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(self.text(), encoding="utf-8")

    def _clock(self, frame: int) -> str:
        seconds, thousandths = divmod(round(1000 * frame / self._fps), 1000)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{thousandths:03}"


def _literal(words: str) -> str:
    """The words as a player will show them unchanged.

    SubRip has no escapes, so an invisible character keeps text from being read as a tag or a time.
    """
    return re.sub(r"(<(?=\S)|\{|\\|--(?=>))", rf"\1{JOINER}", textwrap.fill(words, LINE, break_on_hyphens=False))
