PYTHON ?= python3
VENV ?= .venv

.PHONY: demo test lint

demo: $(VENV)/installed-demo
	@$(VENV)/bin/leafedge demo

test: $(VENV)/installed-test
	$(VENV)/bin/pytest -n auto

lint: $(VENV)/installed-test $(VENV)/installed-lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

# PINS holds other versions to install with, as in PINS=numpy==1.24.2.
$(VENV)/installed-%: pyproject.toml
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -e '.[$*]' $(PINS)
	touch $@
