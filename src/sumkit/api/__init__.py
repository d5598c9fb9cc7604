"""The public classes and functions: where a name, a path or a folder becomes an object."""
