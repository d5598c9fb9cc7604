"""A PDF in reading order. `reading.py` has the entry and names the steps."""
