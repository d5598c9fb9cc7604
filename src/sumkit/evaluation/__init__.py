"""Scoring several systems on one dataset, and comparing them. Start at evaluate.py."""
