"""Holds artifactcheck to the output of the newest bundlers."""
