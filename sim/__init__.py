"""TD Lab: the worlds, the learning loop, the window and the command line."""
