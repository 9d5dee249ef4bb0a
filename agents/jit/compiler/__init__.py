"""The only code that imports Numba. A job that runs as plain Python never loads it."""
