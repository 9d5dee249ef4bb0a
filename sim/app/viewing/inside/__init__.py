"""Reads the explanation of the latest step into the inside view. Each kind of model has a file."""
