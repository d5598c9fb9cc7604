"""Where each sentence of a summary comes from, and whether those places support it."""
