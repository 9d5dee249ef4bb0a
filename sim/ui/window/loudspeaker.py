"""Plays speech through the computer's sound device."""

import pygame

from agents.values.model import Array
from sim.errors import InputError

BUFFER = 2048  # Samples. A smaller buffer crackles while learning keeps every core busy.


class Loudspeaker:
    def __init__(self, rate: int) -> None:
        try:
            pygame.mixer.init(rate, size=-16, channels=1, buffer=BUFFER, allowedchanges=0)
        except pygame.error:
            raise InputError("there is no sound device, so the lesson is silent") from None

    def play(self, sound: Array) -> None:
        pygame.mixer.Sound(buffer=sound.data).play()

    def stop(self) -> None:
        pygame.mixer.stop()
