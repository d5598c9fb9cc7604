"""Pages and tables, made from result objects."""
