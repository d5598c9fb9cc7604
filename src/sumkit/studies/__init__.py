"""The two papers' experiments.

run.py      `study`: read the file, prepare the data, run, save
config.py   a TOML file, checked before any work; corpus.py its data; lab.py trains and summarizes, once
report.py   the result; filtering.py, extractivity.py and copying.py are the studies
"""
