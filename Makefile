PYTHON ?= python3
BIN := .venv/bin
# The tests run on the versions that the npm package installs.
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint launcher/requirements-browser.txt
PIN := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate

.PHONY: example rehearsal test lint generated benchmark bundlers hosts standalone pins

example: .venv/installed
	$(BIN)/artifactcheck examples/dist --control examples/dist-harness

rehearsal: .venv/installed-browser
	$(BIN)/python examples/rehearse.py

test: .venv/installed-test
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generated: .venv/installed
	$(BIN)/python tools/generate.py

benchmark:
	$(PYTHON) tools/benchmark.py

bundlers: .venv/installed
	$(BIN)/python -m tools.bundlers

hosts: .venv/installed
	$(BIN)/python -m tools.hosts

standalone:
	$(PYTHON) tools/standalone.py $(if $(EXTRA),--extra $(EXTRA))

# Keeps each pin that still fits; `make pins UPGRADE=1` takes the newest.
pins:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	$(PIN) $(if $(UPGRADE),--upgrade) --extra browser --output-file launcher/requirements-browser.txt
	$(PIN) --constraint launcher/requirements-browser.txt --output-file launcher/requirements.txt

.venv/installed: pyproject.toml launcher/requirements-browser.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) --editable '.[$*]'
	touch $@
