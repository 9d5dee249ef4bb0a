"""Writes and reads saved runs, and reads tables of values that were trained elsewhere."""
