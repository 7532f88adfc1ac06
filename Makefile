PYTHON ?= python3
SERVE ?= $(if $(CI),no,yes)
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: help install demo test lint package generate constraints services soak

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-12s %s\n", $$1, $$2}' Makefile

install: $(INSTALLED) ## Install newsrank and its tools into .venv

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) deploy/check_platform.py
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]' >&2
	@touch $@

demo: install ## Rank the samples, print their brief, then serve the page until Ctrl-C. SERVE=no exits instead
	@data=$$(mktemp -d) && trap 'rm -rf "$$data"' EXIT && trap 'exit 0' INT TERM && \
	$(BIN)/newsrank run samples/articles.jsonl --aliases samples/aliases.csv --once --data "$$data" && \
	$(BIN)/newsrank export --data "$$data" --format table && \
	$(BIN)/newsrank watchlist import samples/portfolio.txt --data "$$data" && \
	$(BIN)/newsrank brief --data "$$data" && \
	if [ "$(SERVE)" != no ]; then $(BIN)/newsrank serve --data "$$data" --port 0; fi

# Each of the two processes starts servers of its own.
test: install ## Run the tests, on real servers that they fetch, start and stop
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install ## Check style, types and the import rule
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

package: install ## Install a wheel and the last commit in new environments, and run them
	$(BIN)/pytest -m package tests/test_package.py

generate: install ## Write the JSON Schemas, the settings reference and Kibana's objects again
	$(BIN)/python -m schemas.json_schemas
	$(BIN)/python -m docs.settings
	$(BIN)/python -m deploy.kibana.objects

# It doesn't install first: after a change of bounds, the old pins may not allow that.
constraints: ## Pin what pyproject.toml now asks for. PINS=--upgrade takes the newest of everything
	$(BIN)/uv pip compile pyproject.toml --extra dev --python-version 3.11 --python-platform linux \
		--quiet --no-header --no-annotate --output-file constraints.txt $(PINS)

services: install ## Run Kafka and a search server on loopback
	@exec $(BIN)/python -m tests.servers

soak: install ## Mix every fault for ten minutes, then reconcile. SOAK='--seed 7 --minutes 60'
	$(BIN)/python -m tests.rig.soak $(SOAK)
