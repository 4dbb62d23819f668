PYTHON ?= python3
# The release that the project is tested with. The package itself accepts 2.11 and newer.
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: demo test

demo: .venv/installed
	@$(BIN)/python examples/demo.py

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "$(TORCH)"
	$(BIN)/pip install --quiet --editable ".[export,serve]"
	@touch $@

.venv/installed-test: .venv/installed
	$(BIN)/pip install --quiet --editable ".[test]"
	@touch $@
