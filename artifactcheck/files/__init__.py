"""A build's files: folders, archives, text, compression and globs."""
