"""The one recorder of a learner's steps and of what it writes to its tables."""
