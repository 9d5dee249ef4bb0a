"""Records the window as it is used, in real time, without ever holding up a frame."""

from concurrent.futures import Future
from pathlib import Path

from pygame import Surface

from sim.errors import InputError
from sim.files import fresh_path
from sim.ui.video.encoder import Video

FPS = 30


class WindowRecorder:
    """One recording.

    Times are in seconds, on any clock. A simulated clock can wait for the encoder, so it drops no frame.
    """

    def __init__(self, size: tuple[int, int], now: float, simulated: bool) -> None:
        path = fresh_path(".mp4")
        try:
            path.touch(exist_ok=False)  # The next recording may start before this one has been written.
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
        self._video, self._began, self._simulated = Video(path, size, FPS), now, simulated
        self.message: Future[str] = Future()
        self._video.done.add_done_callback(self._conclude)

    def length(self, now: float) -> str:
        minutes, seconds = divmod(int(now - self._began), 60)
        return f"{minutes}:{seconds:02}"

    def _number(self, now: float) -> int:
        return int((now - self._began) * FPS + 1e-6)

    def capture(self, surface: Surface, now: float) -> None:
        if (number := self._number(now)) >= self._video.frames:
            self._video.add(surface, number, wait=self._simulated)

    def stop(self, now: float) -> None:
        self._video.finish(self._number(now) + 1)
        if self._simulated:
            self.message.exception()

    def _conclude(self, done: Future[Path]) -> None:
        if error := done.exception():
            self.message.set_exception(error)
            self._video.path.unlink(missing_ok=True)
        else:
            self.message.set_result(f"Saved {done.result()}")
