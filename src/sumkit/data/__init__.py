"""Reading and writing documents and datasets, and running a job over their batches."""
