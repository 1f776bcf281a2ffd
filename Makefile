PYTHON ?= python3
# Optional extras to install too, such as: make results EXTRAS=test,deep. The lessons need none.
EXTRAS ?= $(if $(filter lab,$(or $(MAKECMDGOALS),lab)),,test)
VENV := .venv
COURSE := course
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed-$(EXTRAS)

.PHONY: lab test notebooks bench results weights setup

lab: setup
	$(BIN)/fhlib lab $(COURSE) $(ARGS)

test: setup
	$(BIN)/python -m pytest $(ARGS)

notebooks: setup
	$(BIN)/python -m tools.refresh_notebooks $(ARGS)

bench: setup
	$(BIN)/python -m benchmarks $(ARGS)

results: setup
	$(BIN)/python -m tools.make_results $(ARGS)

weights:
	$(MAKE) setup EXTRAS=deep
	$(BIN)/python -m tools.train_network
	$(BIN)/python -m tools.train_finder

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "fhlib needs Python 3.11 or newer: run make PYTHON=/path/to/python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.$(if $(EXTRAS),[$(EXTRAS)])'
	touch $@
