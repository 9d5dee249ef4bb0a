"""A voice that plays the lecturer's own recordings: 1.wav for scene 1, and so on."""

from collections.abc import Iterator
from pathlib import Path

import av

from agents.values.model import Array
from sim.errors import InputError
from sim.speech.sound import Speech, converted

SUFFIXES = (".wav", ".flac", ".aiff", ".aif", ".m4a", ".mp3", ".ogg", ".opus")
NAMING = "name them 1.wav for scene 1, 2.wav for scene 2, and so on"


class Recordings:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[int, Path] = {}  # By the scene's number as the window shows it.
        for path in sorted(folder.iterdir()):
            if path.stem.isdecimal() and path.suffix.lower() in SUFFIXES:
                if (other := self._files.setdefault(int(path.stem), path)) != path:
                    raise InputError(f"{other} and {path} are both for scene {int(path.stem)}; keep one of them")
                _read(path)  # A damaged file is reported now, and not in the middle of a lecture.
        if not self._files:
            raise InputError(f"{folder} holds no recordings; {NAMING}")

    def say(self, speech: Speech) -> Iterator[Array]:
        if path := self._files.get(speech.scene + 1):
            yield _read(path)

    def notes(self, scenes: int) -> Iterator[str]:
        """Says where the files do not match a lesson of so many scenes."""
        if missing := [str(number) for number in range(1, scenes + 1) if number not in self._files]:
            listed = f"scene{'s' * (len(missing) > 1)} {', '.join(missing)}"
            yield f"{self._folder} has no recording for {listed}, which will be silent"
        if unused := [path.name for number, path in self._files.items() if not 1 <= number <= scenes]:
            yield f"the lesson has scenes 1 to {scenes}, so {', '.join(unused)} will not be played"


def _read(path: Path) -> Array:
    try:
        with path.open("rb") as data, av.open(data, "r") as file:
            sound = converted(file.decode(audio=0) if file.streams.audio else ())
    except (av.FFmpegError, OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path} as a recording: {reason}") from None
    if not len(sound):
        raise InputError(f"{path} holds no sound; record it again, or delete it for a silent scene")
    return sound
