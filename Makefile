PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: dev setup test check format lock

dev: setup ## Run the local stack; pass flags as ARGS="--port 9000"
	@$(BIN)/mindcairn dev $(ARGS)

setup: $(READY) ## Install Mindcairn and its tools into .venv

$(READY): pyproject.toml requirements/dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Mindcairn needs Python 3.11 or later: make PYTHON=python3.13")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements/dev.txt -e .
	@touch $@

test: setup ## Run the tests
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

check: setup ## Lint, check types and check the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: setup ## Format the code and apply safe fixes
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format --quiet .

COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate

lock: ## Pin the dependencies of pyproject.toml
	$(COMPILE) pyproject.toml --group dev -o requirements/dev.txt
	$(COMPILE) --group layer -c requirements/dev.txt -o requirements/layer.txt

-include infra/*.mk
