"""A job over batches of rows, and the runner that streams it, resumes it and spreads it over cores."""
