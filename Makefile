# Each target installs what it needs into .venv, at the versions in constraints.txt.

PYTHON ?= python3
FILE ?= examples/comments.csv
OUT ?= out.csv
MODEL ?= src/biasly/models/default
# More options for a benchmark, as in: make quality OPTIONS="--dev --rows 200"
OPTIONS ?=

BIN := .venv/bin
HAS_NODE := $(shell command -v npm)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: scan serve extension test lint lint-python lint-extension corpora model quality languages fairness speed load review thresholds precision adapt guard bulk browser exports workbench release lock

scan: .venv/base-installed
	$(BIN)/biasly scan "$(FILE)" -o "$(OUT)"

serve: .venv/server-installed
	$(BIN)/biasly serve

extension: extension/node_modules/.package-lock.json
	MODEL="$(MODEL)" npm --prefix extension run build
	MODEL="$(MODEL)" npm --prefix extension run build:firefox

# The extension is built after its lint, never beside it: both write extension/.wxt.
test: lint
	$(if $(HAS_NODE),$(MAKE) extension)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: lint-python $(if $(HAS_NODE),lint-extension)

lint-python: .venv/dev-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-extension: extension/node_modules/.package-lock.json
	npm --prefix extension run lint

corpora: .venv/dev-installed
	$(BIN)/biasly lab download

# Trains the bundled model's recipe, and exports it to my-model unless you give MODEL.
# Training is quicker if glibc keeps its freed memory, and oneDNN a plan for every batch shape.
model: export MALLOC_MMAP_MAX_ = 0
model: export MALLOC_TRIM_THRESHOLD_ = 8000000000
model: export ONEDNN_PRIMITIVE_CACHE_CAPACITY = 8192
model: corpora
	$(BIN)/biasly lab train experiments/default.toml
	$(BIN)/biasly lab export experiments/default.toml -o "$(if $(filter file,$(origin MODEL)),my-model,$(MODEL))"

browser: extension
quality languages fairness speed load review thresholds precision adapt guard bulk browser: corpora
	$(BIN)/python -m benchmarks.$@ --model "$(MODEL)" $(OPTIONS)

exports workbench release: corpora
	$(BIN)/python -m benchmarks.$@ $(OPTIONS)

# Takes the newest release of everything but PyTorch, whose pin is moved by hand. ONNX Runtime's
# is a ceiling, since its newest wheels leave out Intel Macs and macOS 13.
lock:
	$(PYTHON) -m venv --clear .venv-lock
	.venv-lock/bin/python -m pip install --quiet --upgrade pip
	.venv-lock/bin/python -m pip install --quiet $$(grep ^torch== constraints.txt) --editable ".[corpus,lab,ray,report,server]" --group dev
	{ echo "# Written by: make lock"; .venv-lock/bin/python -m pip freeze --all --exclude-editable | sed 's/+cpu$$//; s/^onnxruntime==/onnxruntime<=/'; } > constraints.txt
	rm -r .venv-lock

extension/node_modules/.package-lock.json: extension/package-lock.json
	npm --prefix extension ci --no-audit --no-fund

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --upgrade pip
	$(INSTALL) --editable .
	touch $@

.venv/server-installed: .venv/base-installed
	$(INSTALL) --editable ".[server]"
	touch $@

.venv/dev-installed: .venv/base-installed
	$(INSTALL) --editable ".[corpus,lab,ray,report,server]" --group dev
	touch $@
