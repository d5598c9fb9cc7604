"""What writes a summary: one file for each kind of model."""
