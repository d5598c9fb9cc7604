"""Training from a user's data: coverage.py needs no torch, and neural.py trains every other method."""
