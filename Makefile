PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test bench

demo: .venv/base
	$(BIN)/matinee similar "The Matrix"

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest $(TESTS)

bench: .venv/bench
	$(BIN)/python benchmarks/speed.py

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# Any extra, such as .venv/dev
.venv/%: .venv/base
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
