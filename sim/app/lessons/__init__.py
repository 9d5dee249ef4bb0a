"""Lessons: captions and commands read from a file, and played in the window or into a video."""
