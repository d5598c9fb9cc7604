"""What is in a dataset of documents and summaries. `audit`, `clean` and `split` act on the same survey.py."""
