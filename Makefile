VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
VENV ?= .venv
BIOME := npx --yes @biomejs/biome@2.6.13

.PHONY: demo test lint lint-pages format-pages

demo: $(VENV)/installed-demo
	@$(VENV)/bin/leafedge demo

test: $(VENV)/installed-test
	$(VENV)/bin/pytest -n auto

lint: lint-pages $(VENV)/installed-test $(VENV)/installed-lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

lint-pages:
	$(BIOME) ci --error-on-warnings

format-pages:
	$(BIOME) check --write

$(VENV)/installed-%: pyproject.toml | $(VENV)/bin/pip$(VERSION)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --only-binary :all: -e '.[$*]'
	touch $@

# The version is in this target's name, so an environment of another Python is made again.
$(VENV)/bin/pip$(VERSION):
	@$(PYTHON) -V 2>/dev/null | grep -qF 'Python $(VERSION).' || { \
	    echo 'leafedge needs Python $(VERSION), and found none at "$(PYTHON)".'; \
	    echo 'Get it with "uv python install $(VERSION)" or "pyenv install $(VERSION)", or from python.org.'; \
	    echo 'If it is not on your PATH, name it: make $(MAKECMDGOALS) PYTHON=/path/to/python$(VERSION)'; \
	    exit 1; } >&2
	$(PYTHON) -m venv --clear $(VENV)
