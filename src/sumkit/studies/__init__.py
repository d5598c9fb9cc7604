"""The two papers' experiments. Each is a pydantic model of its TOML file, with `check` and `run`."""
