"""Draws the app, and turns keys and clicks into commands."""
