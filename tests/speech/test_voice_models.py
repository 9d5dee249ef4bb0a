"""Finding a voice's model, with a stand-in for the hub's client, so that nothing is downloaded."""

import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from sim.errors import InputError
from sim.speech.models import find_model

VOICE = "en_US-john-medium"
FILE = "en/en_US/john/medium/en_US-john-medium.onnx"


class Hub:
    LocalEntryNotFoundError = FileNotFoundError

    def __init__(self):
        self.kept, self.failure = set(), None

    def hf_hub_url(self, repository, file):
        return file

    def get_hf_file_metadata(self, url):
        if self.failure:
            raise self.failure

    def hf_hub_download(self, repository, file, local_files_only=False):
        if not local_files_only:
            self.get_hf_file_metadata(file)
            self.kept.add(file)
        if file not in self.kept:
            raise FileNotFoundError
        return file


@pytest.fixture
def hub(monkeypatch):
    hub = Hub()
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)
    monkeypatch.setitem(sys.modules, "huggingface_hub.errors", hub)
    return hub


def test_a_voice_needs_the_network_only_once(hub):
    first = find_model(VOICE)
    hub.failure = ConnectionError()
    assert find_model(VOICE) == first == (Path(FILE), Path(f"{FILE}.json"))


@pytest.mark.parametrize(
    ("status", "cause"), [(None, "needs the network"), (404, f"no voice called {VOICE}"), (503, "error 503")]
)
def test_a_failed_download_names_its_cause(hub, status, cause):
    hub.failure = ConnectionError()
    hub.failure.response = status and SimpleNamespace(status_code=status)
    with pytest.raises(InputError, match=cause):
        find_model(VOICE)


def test_a_model_file_needs_its_settings(tmp_path):
    (tmp_path / "anna.onnx").touch()
    with pytest.raises(InputError, match=r"anna\.onnx\.json"):
        find_model(str(tmp_path / "anna.onnx"))
