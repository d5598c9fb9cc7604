"""Reading and writing rows: anything that a user calls data becomes a Dataset."""
