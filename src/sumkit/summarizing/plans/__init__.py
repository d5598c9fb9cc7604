"""One file for each way to make a summary. `plan.py` says what they have in common."""
