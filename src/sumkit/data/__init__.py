"""Reading and writing documents and datasets, and the runner that maps a job over a dataset.

sources.py    open_dataset, open_splits: anything that a user calls data becomes a Dataset (dataset.py)
columns.py    which column is which, and a column as texts or row ids
documents.py  read_document; needs no PyArrow, nor do paths.py and atomic.py
writers.py    open_writer, for datasets; atomic.py writes single files and folders
runner.py     Runner, with ray_runner.py; workspace.py and journal.py keep finished work for a resume
"""
