"""A file's text. Nothing here needs PyArrow."""
