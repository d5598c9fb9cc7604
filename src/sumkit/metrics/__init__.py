"""Measures of summaries, with their signatures, intervals and tests."""
