"""Finds a synthetic voice's model: a file of the user's, or one from the model hub, which is downloaded once."""

import re
from contextlib import suppress
from pathlib import Path

from sim.errors import InputError

REPOSITORY = "rhasspy/piper-voices"
NAME = re.compile(r"(([a-z]+)_[A-Z]+)-(\w+)-(x_low|low|medium|high)")


def find_model(voice: str) -> tuple[Path, Path]:
    """A voice's model file, and the file of its settings."""
    if not NAME.fullmatch(voice) or Path(voice).is_file():
        model, settings = Path(voice), Path(f"{voice}.json")
        if not settings.is_file():
            raise InputError(f"{model} needs its settings beside it, in {settings.name}")
        return model, settings
    settings = _from_hub(voice, ".onnx.json")  # The small file comes first, so that a mistake is found quickly.
    return _from_hub(voice, ".onnx"), settings


def _from_hub(voice: str, suffix: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import LocalEntryNotFoundError

    region, speaker, quality = voice.split("-")
    file = f"{region.partition('_')[0]}/{region}/{speaker}/{quality}/{voice}{suffix}"
    with suppress(LocalEntryNotFoundError):  # A voice that has been used before needs no network.
        return Path(hf_hub_download(REPOSITORY, file, local_files_only=True))
    try:
        # With no network this fails at once, whereas the download would try again and again, for half a minute.
        get_hf_file_metadata(hf_hub_url(REPOSITORY, file))
        return Path(hf_hub_download(REPOSITORY, file))
    except Exception as error:  # The hub's client lets its HTTP library's errors through, which differ by release.
        raise InputError(_explain(voice, error)) from None


def _explain(voice: str, error: Exception) -> str:
    answers = (getattr(each, "response", None) for each in (error, error.__cause__))
    status = next((answer.status_code for answer in answers if answer is not None), None)
    if status == 404:
        return f"there is no voice called {voice}; https://huggingface.co/{REPOSITORY} lists them"
    if status:
        reason = f"the model hub answered with error {status}"
    elif isinstance(error, OSError) and error.filename:
        reason = f"{error.filename}: {error.strerror}"
    else:
        reason = "the model hub cannot be reached. The first use of a voice needs the network"
    return f"cannot download the voice {voice}: {reason}. --voice also takes a model's file, or a folder of recordings"
