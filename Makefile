PYTHON ?= python3
BIN := .venv/bin
# DVC's stages call `killgate` by name.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test lint bench gold schema translations windows

demo: .venv/.base
	$(BIN)/killgate run

test: .venv/.dev
	$(BIN)/pytest -n auto --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

gold: .venv/.dev
	WRITE_GOLD=1 $(BIN)/pytest -q tests/whole/test_gold.py

schema: .venv/.base
	$(BIN)/python -m killgate.config.schema > configs/killgate.schema.json

translations: .venv/.dev
	$(BIN)/python -m tools.translations

windows: .venv/.dev
	$(BIN)/python -m tools.windows

.venv/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.dev: .venv/.base
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
