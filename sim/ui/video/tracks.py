"""What a movie carries beside its pictures: sound, and chapters. Times are the numbers of frames."""

import re
import textwrap
from collections import deque
from collections.abc import Iterator

import numpy as np

from agents.values.model import Array
from sim.tex.captions import plain

TITLE_LETTERS = 70


class Soundtrack:
    """Each sound is tied to a frame, so sound and picture cannot drift apart. It lasts until the next begins."""

    def __init__(self, rate: int, fps: int) -> None:
        self.rate, self._fps = rate, fps
        self._coming: deque[tuple[int, Array]] = deque()  # The encoder's thread takes them from here.
        self._rest: Array = np.zeros(0, np.int16)
        self._frame = 0

    def add(self, frame: int, sound: Array) -> None:
        """Starts a sound at a frame. It must be added before that frame's picture is."""
        self._coming.append((frame, sound))

    def through(self, frame: int) -> Iterator[Array]:
        """The samples of each frame that has not been given yet, up to and including this one."""
        while self._frame <= frame:
            while self._coming and self._coming[0][0] <= self._frame:
                self._rest = self._coming.popleft()[1]
            count = (self._frame + 1) * self.rate // self._fps - self._frame * self.rate // self._fps
            samples = np.zeros(count, np.int16)
            samples[: len(self._rest)] = self._rest[:count]
            self._rest, self._frame = self._rest[count:], self._frame + 1
            yield samples


class Tracks:
    def __init__(self, sound: Soundtrack | None = None, title: str = "") -> None:
        self.sound, self.title = sound, title
        self.chapters: list[tuple[int, str]] = []  # Each one's first frame and title. They are read at the end.
        self._scene: int | None = None

    def mark_scene(self, frame: int, scene: int, caption: str) -> None:
        """Each scene is a chapter, named by its number and the first sentence of its caption."""
        if scene != self._scene:
            sentence = re.split(r"(?<=[.?!]) ", plain(caption))[0]
            self.chapters.append((frame, textwrap.shorten(f"{scene + 1}. {sentence}", TITLE_LETTERS, placeholder="…")))
            self._scene = scene
