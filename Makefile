# Needs Python 3.11 or later. Everything is installed in .venv.
PYTHON ?= python3
CUDA ?= cuda12
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --dist loadgroup
# The tests start many processes, and each would otherwise compile the package's source again.
unexport PYTHONDONTWRITEBYTECODE
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
# An earlier try may have left a .venv whose Python is too old, is gone, or has no pip.
UNLESS_USABLE := $(shell test -x $(BIN)/pip && $(BIN)/python $(IS_RECENT) 2>/dev/null || echo environment)

.PHONY: environment demo test thorough lint gpu benchmark validate notebooks figures

demo: .venv/.cutcard
	$(BIN)/cutcard compare basic always-insure never-split --precision 0.002%

test: .venv/.dev
	$(BIN)/cutcard warm-up
	$(PYTEST) -m "not manual"

thorough: test
	$(PYTEST) -m manual
	NUMBA_BOUNDSCHECK=1 $(BIN)/cutcard warm-up
	NUMBA_BOUNDSCHECK=1 $(PYTEST) -m kernel

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

gpu: .venv/.dev .venv/.$(CUDA)
	$(BIN)/python benchmarks/gpu_kernels.py
	$(BIN)/cutcard doctor
	$(BIN)/pytest tests/gpu/test_gpu.py

benchmark: .venv/.dask
	$(BIN)/python benchmarks/speed.py

validate: .venv/.cutcard
	$(BIN)/python benchmarks/validate.py
	$(BIN)/python benchmarks/validate_indices.py

notebooks: .venv/.notebooks
	$(BIN)/jupyter lab notebooks

figures: .venv/.cutcard
	$(BIN)/python docs/figures/make.py

environment:
	@$(PYTHON) $(IS_RECENT) || { \
		echo "cutcard needs Python 3.11 or later, and $(PYTHON) is not that." >&2; \
		echo "Name another, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; \
		exit 1; \
	}
	$(BIN)/python $(IS_RECENT) 2>/dev/null && $(BIN)/python -m ensurepip --default-pip \
		|| $(PYTHON) -m venv --clear .venv

.venv/.cutcard: pyproject.toml $(UNLESS_USABLE)
	$(BIN)/pip install --quiet --editable .
	@touch $@

EXTRAS := dev dask notebooks cuda12 cuda13
$(EXTRAS:%=.venv/.%): .venv/.%: pyproject.toml $(UNLESS_USABLE)
	$(BIN)/pip install --quiet --no-compile --editable ".[$*]"
	@touch $@ .venv/.cutcard
