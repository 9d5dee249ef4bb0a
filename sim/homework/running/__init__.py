"""Runs an ordinary script or notebook as its author would, and reports what it does."""
