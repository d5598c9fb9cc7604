"""Whole-dataset jobs: audit, clean, split and evaluate."""
