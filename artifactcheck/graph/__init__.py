"""The load graph: which file of a build loads which, and through which URL."""
