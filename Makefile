PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: lanes verify holdout test lint lowest

lanes: $(VENV)/.installed
	$(BIN)/sealane run

verify: $(VENV)/.installed
	$(BIN)/sealane verify

# A demonstration: this key and its passphrase are public, so its split keeps nothing secret.
holdout: $(VENV)/.installed
	SEALANE_KEY_FILE=holdout/demonstration-key.age SEALANE_KEY_PASSPHRASE='demonstration only' \
		$(BIN)/sealane run verified_serving --sealed
	$(BIN)/sealane verify verified_serving --release

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -q -n auto

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The oldest version of each direct dependency that pyproject.toml allows, on the tests that lean on them most.
LOWEST := $(VENV)/lowest
LOWEST_TESTS := tables holdout/test_keys.py holdout/test_sealing.py render/test_formats.py serve/test_mcp_server.py \
	deciders/test_openai_endpoint.py splits/test_generating.py test_api.py

lowest: $(VENV)/.installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable ".[mcp,dask,openai]"
	$(BIN)/uv pip install --quiet --python $(LOWEST) pytest pytest-xdist
	$(LOWEST)/bin/python -m pytest -q -n auto $(addprefix tests/sealane/,$(LOWEST_TESTS))

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Sealane needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed
