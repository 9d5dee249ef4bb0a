"""A lesson's speech: its wording, and the voices that say it. Nothing here plays a sound."""
