"""How to learn: value models, TD rules and exploration."""
