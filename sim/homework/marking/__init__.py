"""Gives each submission its verdict and its mark, in a process of its own."""
