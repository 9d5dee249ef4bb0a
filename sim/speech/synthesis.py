"""A voice that is synthesised by Piper. Importing this needs the `voice` extra."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
import onnxruntime
from piper import PiperConfig, PiperVoice, SynthesisConfig

from agents.values.model import Array
from sim.errors import InputError
from sim.speech.sound import RATE, Speech, converted, joined
from sim.speech.wording import spoken

SENTENCE_GAP_SECONDS = 0.25
VOLUME = 0.8  # Resampling and encoding both overshoot a little, and would clip at full volume.
# Piper would say these wrongly. It takes the name A for the article, which has a capital only where a sentence begins.
RESPELLED = {
    r"(?<![.?!:] )(?<!^)\bA\b|\bA(?= (?:prime|t|equals|is|and|pays)\b)": "Eigh",
    r"\bDyna\b": "Dinah",
    r"\b[Xx]i\b": "ksigh",
    r"\btanh\b": "tanch",
}


class Synthesiser:
    def __init__(self, model: Path, settings: Path, spare_cores: bool) -> None:
        """With `spare_cores` it keeps to one core, and leaves the others for drawing and learning."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1 if spare_cores else 0
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            config = PiperConfig.from_dict(json.loads(settings.read_text(encoding="utf-8")))
            session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
            self._piper = PiperVoice(session, config)
            list(self._piper.synthesize("Ready."))  # The first words load libraries, which would hold up a frame.
        except Exception as error:  # The runtime's errors have no narrower class in common.
            raise InputError(f"{model} and {settings.name} are not a Piper voice: {error}") from None

    def say(self, speech: Speech) -> Iterator[Array]:
        words = spoken(speech.text)
        if self._piper.config.espeak_voice.startswith("en"):
            for pattern, spelling in RESPELLED.items():
                words = re.sub(pattern, spelling, words)
        for sentence in self._piper.synthesize(words, SynthesisConfig(volume=VOLUME)):
            frame = av.AudioFrame.from_ndarray(sentence.audio_int16_array[None], "s16", "mono")
            frame.sample_rate = sentence.sample_rate
            yield joined([converted([frame]), np.zeros(round(SENTENCE_GAP_SECONDS * RATE), np.int16)])
