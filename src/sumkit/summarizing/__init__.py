"""From a document of any length to its summary."""
