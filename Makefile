PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install

.PHONY: papers test test-as-built test-with-bounds lint lint-pages install

papers: .venv/installed  ## reproduce the three sources
	$(BIN)/minesweep run

# Side by side: the second takes up the time in which the first waits for a cluster or a compiler.
# The tests start hundreds of processes, in each of which OpenBLAS's idle threads would spin.
test: export OPENBLAS_NUM_THREADS := 1
test: .venv/installed-dev
	@$(MAKE) --no-print-directory --jobs=2 test-as-built test-with-bounds

test-as-built: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --durations=15 -m "as_built or not with_bounds"

test-with-bounds: .venv/installed-dev
	NUMBA_BOUNDSCHECK=1 nice $(BIN)/pytest --quiet tests/engine -m with_bounds

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-pages: node_modules
	npm run --silent lint

node_modules: package.json
	npm install --silent
	@touch $@

install: .venv/installed

define CHECK_PYTHON
import platform, sys, sysconfig
if not (3, 11) <= sys.version_info < (3, 15) or sysconfig.get_config_var("Py_GIL_DISABLED"):
    sys.exit("Python 3.11 to 3.14 is needed, and not a free-threaded build: try make PYTHON=python3.12")
system = platform.libc_ver()[0] or platform.system()
if f"{system} {platform.machine()}" not in ("glibc x86_64", "glibc aarch64", "Darwin arm64"):
    sys.exit("This needs Ray's wheels for Linux with glibc (x86-64, ARM) or for macOS on Apple silicon.")
endef

.venv/bin/pip: export CHECK := $(CHECK_PYTHON)
.venv/bin/pip:
	@$(PYTHON) -c "$$CHECK"
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | .venv/bin/pip
	@echo "Installing into .venv (once)"
	$(INSTALL) --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | .venv/bin/pip
	@echo "Installing into .venv, with the development tools (once)"
	$(INSTALL) --quiet --editable '.[dev]'
	@touch $@ .venv/installed
