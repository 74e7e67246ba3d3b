# Every target sets up .venv first. To choose the interpreter: make demo PYTHON=python3.13
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo run test lint bench soak endurance

demo: $(INSTALLED)
	$(BIN)/newsreel demo

run: $(INSTALLED)
	$(BIN)/newsreel run

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# To repeat a failure: make soak SEED=1234 RUNS=1
RUNS ?= 200
soak: $(INSTALLED)
	$(BIN)/python -m tests.drills.soak --runs $(RUNS) $(if $(SEED),--seed $(SEED))

MINUTES ?= 60
endurance: $(INSTALLED)
	$(BIN)/python -m tests.drills.endurance --minutes $(MINUTES)

bench: $(INSTALLED)
	$(BIN)/python -m ops.bench

$(INSTALLED): setup.cfg pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("newsreel needs Python 3.11 or later: set PYTHON" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
