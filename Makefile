PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install --quiet
# Installing runs the build hook, which bundles the front end and packages the tutorials.
BUILT_FROM := pyproject.toml hatch_build.py js/build.js js/package-lock.json \
	$(shell find js/src -type f) $(wildcard notebooks/*.ipynb)
OVERLAYS := $(patsubst tests/overlays/%.txt,.venv/%/.installed,$(wildcard tests/overlays/*.txt))

.PHONY: demo test suite test-slow lint bench screenshots protocols tutorials overlays venv

# Options for JupyterLab go in ARGS, as in: make demo ARGS="--port=9000 --no-browser"
demo: .venv/.lab
	$(BIN)/critickit demo $(ARGS)

# Two workers fill the cores, so idle OpenMP and OpenBLAS threads must sleep and not spin.
# Tests start dozens of kernels, which would each compile every module if no bytecode were kept.
PYTEST := OMP_WAIT_POLICY=PASSIVE OPENBLAS_THREAD_TIMEOUT=4 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2

test: lint suite

suite: .venv/.test overlays
	cd js && npm test --silent
	$(PYTEST) -m "not slow" --nbval --nbval-current-env --dist loadscope --no-loadscope-reorder

test-slow: .venv/.test overlays
	$(PYTEST) -m slow tests

lint: .venv/.test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	cd js && npm run --silent check

bench: .venv/.bench
	TQDM_DISABLE=1 $(BIN)/python -m benchmarks $(ARGS)

screenshots: .venv/.test
	$(BIN)/python -m tests.browser.screenshots

protocols: .venv/.test
	$(BIN)/python js/protocols.py

tutorials: .venv/.test
	$(BIN)/python -m tests.tutorials $(ARGS)

# Old versions of some packages, which a test lays over the environment.
overlays: $(OVERLAYS)

$(OVERLAYS): .venv/%/.installed: tests/overlays/%.txt | venv
	rm -rf $(@D) && mkdir $(@D)
	$(INSTALL) --no-deps --no-compile --upgrade --target $(@D) -r $<
	touch $@

.venv/.%: $(BUILT_FROM) | venv
	$(INSTALL) --editable '.[$*]'
	touch $@

NEW_ENOUGH := -c 'import sys; sys.version_info >= (3, 11) or sys.exit("critickit needs Python 3.11 \
	or later, and this is %d.%d. Name another, as in: make PYTHON=python3.12" % sys.version_info[:2])'

# A .venv that an old Python made is made again, and a failure leaves none.
venv:
	@$(BIN)/python $(NEW_ENOUGH) 2>/dev/null || { \
		$(PYTHON) $(NEW_ENOUGH) && { $(PYTHON) -m venv --clear .venv || { rm -rf .venv; false; }; }; }
