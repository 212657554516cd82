"""Findings, the report and errors: the plain data that every layer shares."""

VERSION = "0.3.0"
