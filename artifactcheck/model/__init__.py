"""Findings, the report and errors: the plain data that every layer shares."""

from collections.abc import Callable

VERSION = "0.3.0"

Progress = Callable[[int, int, str], None]  # how many are done, of how many, and their noun, such as "page"
