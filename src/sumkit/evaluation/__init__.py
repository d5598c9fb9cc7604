"""Scoring several systems on one dataset, and comparing them.

inputs.py      the data, references and systems joined into one stream; outside.py reads files and lists
scoring.py     the job that gives each row its measures; measures.py names and explains them
examples.py    the few rows whose texts are kept, to be shown
run.py         all of that in one pass, giving Results (results.py)
comparison.py  intervals, paired tests and slices, from the rows' measures alone
"""
