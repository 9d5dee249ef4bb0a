"""A video file in the making. Pictures cross a short queue to an encoder on a thread of its own."""

import queue
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path

import numpy as np
from pygame import Surface

from agents.values.model import Array
from sim.errors import InputError
from sim.files import replacing
from sim.ui.video.tracks import Tracks

SUFFIXES = (".mp4", ".gif", ".webm")
QUEUE_BYTES = 24e6
LEAST_QUEUED = 2
SAMPLED_ROWS = 16  # One row in so many is enough to tell most frames apart.


class AbandonedError(Exception):
    pass


def check_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: a video's name ends in .mp4, .gif or .webm, and a handout's in .pdf")


def _pixels(surface: Surface) -> Array:
    return np.asarray(surface.get_view("0")).reshape(surface.height, surface.width, 4)


class Video:
    """A video that is being written.

    `done` gives the path once the file is complete. Until then, and if it fails, an earlier file stays as it was.
    """

    def __init__(self, path: Path, size: tuple[int, int], fps: int, tracks: Tracks | None = None) -> None:
        self.path, self.size, self.fps, self.tracks = path, size, fps, tracks or Tracks()
        self.frames = 0  # The least number that the next frame may have.
        self.done: Future[Path] = Future()
        self._room = threading.Semaphore(max(LEAST_QUEUED, int(QUEUE_BYTES / (4 * size[0] * size[1]))))
        self._latest: Array | None = None
        self._queue: queue.SimpleQueue[tuple[int, Array] | None] = queue.SimpleQueue()
        self._abandoned = False
        threading.Thread(target=self._encode, name="encoder").start()

    def add(self, surface: Surface, number: int | None = None, wait: bool = True) -> None:
        """Adds the frame with that number, or the next. The frame before it is shown through any gap.

        Without `wait`, the frame is dropped if the encoder is behind.
        """
        if not self.done.done() and self._room.acquire(blocking=wait):
            number = self.frames if number is None else number
            self._latest = _pixels(surface).copy()
            self._queue.put((number, self._latest))
            self.frames = number + 1

    def ends_with(self, surface: Surface) -> bool:
        """Whether the last frame added is this very picture."""
        if self._latest is None:
            return False
        now, before = _pixels(surface).view(np.uint32), self._latest.view(np.uint32)
        return np.array_equal(now[::SAMPLED_ROWS], before[::SAMPLED_ROWS]) and np.array_equal(now, before)

    def finish(self, frames: int = 0) -> None:
        """Ends the video, without waiting for the encoder.

        The last picture is held until the video is that many frames long.
        """
        if self._latest is not None and frames > self.frames:
            self._queue.put((frames - 1, self._latest))
        self._queue.put(None)

    def abandon(self) -> None:
        self._abandoned = True
        self._queue.put(None)

    def _pictures(self) -> Iterator[tuple[int, Array]]:
        while (picture := self._queue.get()) and not self._abandoned:
            yield picture
            self._room.release()
        if self._abandoned:
            raise AbandonedError

    def _encode(self) -> None:
        try:
            with replacing(self.path) as draft:
                from sim.ui.video.formats import encode

                encode(draft, self._pictures(), self.size, self.fps, self.tracks)
            self.done.set_result(self.path)
        except Exception as error:
            self.done.set_exception(error)
            self._room.release()  # Nobody may be left waiting for an encoder that has stopped.
