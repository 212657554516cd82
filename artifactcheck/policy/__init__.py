"""Finding, loading, merging and validating policies."""
