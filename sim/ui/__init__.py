"""Draws the app, and turns keys and clicks into commands."""

import os

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
