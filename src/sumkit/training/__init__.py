"""Training from a user's data.

functions.py  the public functions
coverage.py   the coverage filter, which needs no torch
neural.py     every other method; pairs.py reads its data and prepares its examples
"""
