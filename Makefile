PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: lanes verify holdout test lint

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

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Sealane needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed
