"""Text in, integer arrays with character offsets out."""
