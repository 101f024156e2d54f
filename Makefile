PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

# A test of each library's main use. `TESTS=tests` runs them all.
TESTS ?= tests/test_gallery.py tests/test_stored_formats.py tests/cli/test_main.py \
	tests/cli/test_client_commands.py tests/cli/test_server_commands.py \
	tests/gallery/test_enrolment.py tests/matching/test_webhooks.py tests/matching/test_sightings.py \
	tests/store/test_migrations.py tests/streams/test_transports.py tests/recognition/test_search.py
# The newest Python has no LiteRT, so these run at the lower bounds only.
VIDEO_TESTS := tests/cli/test_inspect.py
TEST_TOOLS := hypothesis py-rattler pykinect2 pytest pytest-timeout
SCRATCH ?= $(VENV)/platforms
UV := $(SCRATCH)/uv/bin/uv

.PHONY: demo test test-slow test-lowest test-newest test-wine lint accuracy bench train

demo: $(VENV)/base
	$(BIN)/gaitway up --demo

# Many tests wait on servers, so there are more workers than a small machine has cores.
test: $(VENV)/dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 4 --dist worksteal -m "not slow"

# Whole accuracy protocols, and an outage of a minute.
test-slow: $(VENV)/dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 -m slow

# Each dependency at its lower bound. Old releases raise warnings that the pinned ones do not.
test-lowest: $(UV)
	$(PYTHON) -m venv --clear $(SCRATCH)/lowest
	$(UV) pip install --quiet --python $(SCRATCH)/lowest --resolution lowest-direct --editable .
	$(UV) pip install --quiet --python $(SCRATCH)/lowest $(TEST_TOOLS)
	OMP_NUM_THREADS=1 $(SCRATCH)/lowest/bin/pytest -W ignore::DeprecationWarning \
		-W ignore::PendingDeprecationWarning $(TESTS) $(VIDEO_TESTS)

# The pins on the newest Python, from wheels alone: `make test-newest NEWEST=python3.15`.
NEWEST ?= python3.15
test-newest:
	$(NEWEST) -m venv --clear $(SCRATCH)/newest
	$(SCRATCH)/newest/bin/pip install --quiet --constraint constraints.txt --only-binary :all: \
		--no-binary pykinect2 --editable . $(TEST_TOOLS)
	OMP_NUM_THREADS=1 $(SCRATCH)/newest/bin/pytest $(TESTS)

# Needs Wine, and a folder with a Windows Python: `make test-wine WINDOWS_PYTHON=...`.
test-wine: $(UV)
	PATH="$(abspath $(dir $(UV))):$$PATH" tests/wine.sh "$(WINDOWS_PYTHON)" $(SCRATCH)/wine

$(UV):
	$(PYTHON) -m venv $(SCRATCH)/uv
	$(SCRATCH)/uv/bin/pip install --quiet uv

lint: $(VENV)/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

accuracy: $(VENV)/base
	$(BIN)/python -m benchmarks.accuracy $(ONLY)

bench: $(VENV)/bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks.speed $(ONLY)

# Resumes where it stopped. `make train WITH="--seed 1"` passes options: see training/README.md.
train: $(VENV)/train
	OMP_NUM_THREADS=1 $(BIN)/python -m training $(WITH)

$(VENV)/base: pyproject.toml constraints.txt
	@echo "Installing Gaitway into $(VENV); the first time takes a minute or so."
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	@touch $@

$(VENV)/dev $(VENV)/bench $(VENV)/train: $(VENV)/base
	$(INSTALL) '.[$(@F)]'
	@touch $@
