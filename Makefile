PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check

# Tests start many processes, and each would otherwise compile the package again.
unexport PYTHONDONTWRITEBYTECODE
# Many tests wait for a service or a browser, so three workers keep two cores busy.
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

.PHONY: demo test quick lint lock generated

demo: $(VENV)/.runtime
	$(BIN)/seedrank demo

test: lint
	$(PYTEST) --durations 20

quick: lint
	$(PYTEST) --quiet -m quick

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Grafana's dashboards and docs/reference/views.md. Tests fail while either is out of date.
generated: $(VENV)/.dev
	$(BIN)/python -m dashboards.grafana
	$(BIN)/python -m dashboards.view_docs

# Random passwords for docker-compose.yml.
.env:
	umask 077; for name in POSTGRES DASHBOARD GRAFANA; do \
	  $(PYTHON) -c "import secrets; print('$${name}_PASSWORD=' + secrets.token_hex(24))"; done > $@

# Needs uv. The lock files hold names, versions and hashes alone, so they work behind any mirror.
LOCK := uv pip compile --quiet --universal --generate-hashes --no-header --no-annotate --python-version 3.11
lock:
	$(LOCK) pyproject.toml -o requirements.txt
	$(LOCK) pyproject.toml --extra dev --constraint requirements.txt -o requirements-dev.txt

$(VENV)/.runtime: requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --require-hashes -r requirements.txt
	$(INSTALL) --no-deps --editable .
	touch $@

$(VENV)/.dev: requirements-dev.txt $(VENV)/.runtime
	$(INSTALL) --require-hashes -r requirements-dev.txt
	touch $@
