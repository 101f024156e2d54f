PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint accuracy bench

demo: $(VENV)/base
	$(BIN)/gaitway up --demo

# Many tests wait on servers, so there are more workers than a small machine has cores.
test: $(VENV)/dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist worksteal

lint: $(VENV)/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

accuracy: $(VENV)/base
	$(BIN)/python -m benchmarks.accuracy $(ONLY)

bench: $(VENV)/bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks.speed $(ONLY)

$(VENV)/base: pyproject.toml constraints.txt
	@echo "Installing Gaitway into $(VENV); the first time takes a minute or so."
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	@touch $@

$(VENV)/dev $(VENV)/bench: $(VENV)/base
	$(INSTALL) '.[$(@F)]'
	@touch $@
