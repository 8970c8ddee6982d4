PYTHON ?= python3
BIN := .venv/bin
# Installing runs the build hook, which bundles the front end and packages the tutorials.
BUILT_FROM := pyproject.toml hatch_build.py js/build.js js/package-lock.json \
	$(shell find js/src -type f) $(wildcard notebooks/*.ipynb)

.PHONY: demo test lint bench screenshots

# Options for JupyterLab go in ARGS, as in: make demo ARGS="--port=9000 --no-browser"
demo: .venv/.lab
	$(BIN)/critickit demo $(ARGS)

# Progress bars would put timing into the notebooks' outputs.
test: lint .venv/.colab
	TQDM_DISABLE=1 $(BIN)/pytest --nbval --nbval-current-env -n 2 --dist loadscope

lint: .venv/.test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	cd js && npm run --silent check

bench: .venv/.bench
	TQDM_DISABLE=1 $(BIN)/python -m benchmarks $(ARGS)

screenshots: .venv/.test
	$(BIN)/python -m tests.browser.screenshots

# The old widget libraries that Colab ships, laid over the environment for one browser test.
.venv/.colab: tests/browser/colab.txt | $(BIN)/python
	rm -rf .venv/colab
	$(BIN)/python -m pip install --quiet --no-deps --target .venv/colab -r $<
	touch $@

.venv/.%: $(BUILT_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
