PYTHON ?= python3
BIN := .venv/bin
# The folder of data sets that `bench`, `figures` and `weights` read. docs/training.md gives its layout.
DATA ?= data

.PHONY: demo test lint pytest bench figures weights asr-weights

demo: .venv/base
	$(BIN)/python examples/demo.py demo

test: .venv/dev
	$(MAKE) --jobs 2 --keep-going --output-sync lint pytest

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# A process of one thread for each core. A file's tests stay together, as they share servers and trained models.
pytest: .venv/dev
	OMP_NUM_THREADS=1 LAYLOOM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

bench: .venv/dev
	$(BIN)/python benchmarks/speed.py $(DATA)

EVALUATE = $(BIN)/layloom evaluate default $(DATA)
figures: .venv/dev
	$(EVALUATE)/rico --stage both
	$(EVALUATE)/publaynet --stage both --limit 1000
	for task in some-relations all-relations; do $(EVALUATE)/rico --task $$task || exit; done
	$(EVALUATE)/rico25-max20 --task all-relations --limit 1000
	$(EVALUATE)/rico25-max20 --task generation --stage both --min-elements 1 --max-elements 20
	for set in crello-v5 stories slides; do \
		$(BIN)/layloom train-fid $(DATA)/$$set --steps 400 -o build/$$set.safetensors && \
		$(EVALUATE)/$$set --stage both --fid build/$$set.safetensors || exit; \
	done

weights: .venv/dev
	$(BIN)/layloom train $(addprefix $(DATA)/,rico publaynet crello-v5 crello stories slides) \
		$(addprefix --share ,62 15 10 2 2 9) --unknown-aspect $(DATA)/crello \
		--favor web_view --favor advertisement --steps 11800 -o build/default

ASR_DATA = $(addprefix $(DATA)/,rico publaynet crello-v5) $(addprefix --share ,74 14 12)
asr-weights: .venv/dev
	$(BIN)/layloom train $(ASR_DATA) --recipe asr-graph --steps 8400 -o build/graph
	$(BIN)/layloom train $(ASR_DATA) --recipe asr --from build/graph --steps 194 -o build/asr

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile -e '.[dev]'
	touch $@ .venv/base
