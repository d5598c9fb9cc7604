"""Choosing the sentences of a document that fit a token budget."""
