"""Fonts, mazes, lessons and the example agent that ship with TD Lab."""

from pathlib import Path

ASSETS = Path(__file__).parent
