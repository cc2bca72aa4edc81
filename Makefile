# Needs Python 3.11 or later. Everything is installed in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark validate notebooks figures

demo: .venv/.cutcard
	$(BIN)/cutcard compare basic always-insure never-split --rounds 100M

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --dist loadgroup
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest --numprocesses auto -m kernel

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/.dask
	$(BIN)/python benchmarks/speed.py

validate: .venv/.cutcard
	$(BIN)/python benchmarks/validate.py

notebooks: .venv/.notebooks
	$(BIN)/jupyter lab notebooks

figures: .venv/.cutcard
	$(BIN)/python docs/figures/make.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.cutcard: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev .venv/.dask .venv/.notebooks: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@ .venv/.cutcard
