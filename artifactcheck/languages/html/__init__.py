"""HTML, read as a browser's tokenizer reads it."""
