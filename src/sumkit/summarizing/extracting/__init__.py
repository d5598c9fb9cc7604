"""From a parsed document to the sentences of an extract, and their layout."""
