"""Judges a recording: each method's updates, how the learner acts, and what its policy is worth."""
