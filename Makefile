PYTHON ?= python3
BIN := .venv/bin

.PHONY: papers test lint install

papers: .venv/installed  ## reproduce the three sources
	$(BIN)/minesweep run

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest --numprocesses auto tests/engine

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11+ is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | .venv/bin/pip
	@echo "Installing into .venv (once)"
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | .venv/bin/pip
	@echo "Installing into .venv, with the development tools (once)"
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
