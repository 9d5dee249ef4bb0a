"""Lays out a small finite world as a graph, for the window and for plots."""
