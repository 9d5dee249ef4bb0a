"""Shows a script, or a user's agent and its first mistake, while it learns."""
