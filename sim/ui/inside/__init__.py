"""Draws the inside view."""
