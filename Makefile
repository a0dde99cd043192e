# Each target sets up what it needs in .venv, from Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs benchmarks clean

demo: .venv/with-base
	$(BIN)/starsieve demo
	@echo "To get the starsieve command in this shell: . $(BIN)/activate"

test: .venv/with-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/with-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning docs site
	@echo "Open site/index.html."

benchmarks: .venv/with-benchmarks
	$(BIN)/python benchmarks/headlines.py $(OPTIONS)

clean:
	rm -rf .venv build starsieve-demo site docs/api

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"starsieve needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/with-base: pyproject.toml | $(BIN)/pip
	@echo "Installing starsieve in .venv; that takes a minute or two."
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/with-%: pyproject.toml | $(BIN)/pip
	@echo "Installing starsieve[$*] in .venv; that takes a minute or two."
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
