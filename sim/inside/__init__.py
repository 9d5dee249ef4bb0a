"""What the latest step really did inside the model, and the code that ran. Start at `explanation.py`."""
