"""What the `hosts` and `diff` commands print."""
