"""Opens the voice that `--voice` names."""

import os
from importlib.util import find_spec
from pathlib import Path

from sim.errors import InputError
from sim.speech.models import NAME, find_model
from sim.speech.recordings import Recordings
from sim.speech.sound import Voice

EXTRA = ("piper", "huggingface_hub")


def open_voice(name: str, spare_cores: bool = False) -> Voice:
    if os.path.isdir(name):  # noqa: PTH112  Unlike Path.is_dir, it accepts a name that is too long.
        return Recordings(Path(name))
    if not (NAME.fullmatch(name) or (name.lower().endswith(".onnx") and os.path.isfile(name))):  # noqa: PTH113
        raise InputError(
            f"{name[:200]!r} is not a folder of recordings, a model's .onnx file, "
            "or a voice's name such as en_US-john-medium"
        )
    if not all(map(find_spec, EXTRA)):
        raise InputError(
            'speech synthesis is not installed: run pip install ".[voice]" in TD Lab\'s folder, '
            "or give --voice a folder of your own recordings"
        )
    from sim.speech.synthesis import Synthesiser

    return Synthesiser(*find_model(name), spare_cores)
