"""What is in a dataset of documents and summaries. `clean` and `split` act on the same survey.

profile.py     the job that measures a batch of rows: measures.py, content.py, numbers.py, duplicates.py
survey.py      that job over every split, gathered into columns
faults.py      which rows are at fault, from those columns alone
window.py      the measures that need a model's tokens, for chosen rows
run.py         a whole audit, giving Results (results.py); examples.py picks the rows to show
findings.py    what the figures mean, and what to run next
"""
