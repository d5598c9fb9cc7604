"""The functions behind `sumkit filter` and `sumkit summarize`.

functions.py  the two public functions
tasks.py      what differs between them (with summarizing.py)
process.py    what they share, and the path of a single document, which needs no PyArrow
rows.py       the path of folders and datasets
"""
