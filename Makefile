PYTHON ?= python3
BIN := .venv/bin
# The folder of data sets that `bench`, `figures` and `weights` read. docs/training.md gives its layout.
DATA ?= data

.PHONY: demo test bench figures weights

demo: .venv/base
	$(BIN)/python examples/demo.py demo

test: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

bench: .venv/dev
	$(BIN)/python benchmarks/speed.py $(DATA)/rico

figures: .venv/dev
	for set in rico crello-v5 stories publaynet; do $(BIN)/layloom evaluate default $(DATA)/$$set || exit; done
	for task in some-relations all-relations; do $(BIN)/layloom evaluate default $(DATA)/rico --task $$task || exit; done

weights: .venv/dev
	$(BIN)/layloom train $(addprefix $(DATA)/,rico publaynet crello-v5 crello stories) \
		$(addprefix --share ,66 12 14 4 4) --unknown-aspect $(DATA)/crello \
		--batch-size 256 --steps 20000 -o src/layloom/weights/default

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e '.[dev]'
	touch $@ .venv/base
