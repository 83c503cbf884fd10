PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# A test that takes longer fails as hung, with each thread's traceback.
HUNG_SECONDS := 900
MARKERS := not slow

# Tests start many processes, and each would compile every module again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test pytest test-all bench lint install programs pin

demo: install
	@if grep -qs '^demo = true' demo/wardcast.toml; then rm -rf demo; fi
	$(BIN)/wardcast demo demo

test: install programs
	@$(MAKE) --no-print-directory --jobs 2 --keep-going lint pytest

# Files start in the order of their folders, so the long ones come first and tests/unit fills the
# gaps. Each worker has one core, which numerical libraries' own threads would only fight over.
pytest: install
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -m "$(MARKERS)" \
		-n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder \
		-o faulthandler_timeout=$(HUNG_SECONDS) -o faulthandler_exit_on_timeout=true

# Adds the slow tests: every point of failure, the deployments, and a Trino cluster.
# One pytest runs them all, so that they share built warehouses and no core stands idle.
test-all: install
	@sh scripts/install-test-programs.sh trino
	@$(MAKE) --no-print-directory test MARKERS= HUNG_SECONDS=5400

# BENCH names some measures or options, such as BENCH="windows --engines duckdb".
bench: install programs
	$(BIN)/python -m tests.benchmarks.job $(BENCH)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/lint-sql.py

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c requirements.txt uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.txt -e '.[dev]'
	touch $@

programs: install
	@sh scripts/install-test-programs.sh

# Moves the pins to suit pyproject.toml. Add UPGRADE=--upgrade to take the newest versions.
pin:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --extra sqlserver \
		--no-annotate --no-header $(UPGRADE) --output-file requirements.txt pyproject.toml
