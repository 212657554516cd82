PYTHON ?= python3
BIN := .venv/bin

.PHONY: example test lint generated benchmark

example: .venv/installed
	$(BIN)/artifactcheck examples/dist

test: .venv/installed-test
	$(BIN)/pytest

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generated: .venv/installed
	$(BIN)/python tools/generate.py

benchmark:
	$(PYTHON) tools/benchmark.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
