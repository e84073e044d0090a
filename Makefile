.PHONY: help demo test-fast test test-full lint bench faults reference docs pins pictures test-tools front-end

NEW_ENOUGH = import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c '$(NEW_ENOUGH)' 2>/dev/null && echo $$p && break; done)
BIN = .venv/bin
FRONT_END = $(shell find labextension -type d \( -name node_modules -o -name lib -o -name test \) -prune -o -type f \
	! -name package-lock.json ! -name '*.tsbuildinfo' -print) oz_jupyter/features/language/catalogues/en.json
EXTENSION = .venv/share/jupyter/labextensions/oz-jupyter
REQUIREMENTS = $(BIN)/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))$(1), sep="\n")'
# The tests keep their harnesses apart from your own OZ_HOME.
TESTING = PATH="$(CURDIR)/$(BIN):$$PATH" OZ_HOME="$(CURDIR)/.cache/oz-home"
NPM = $(TESTING) npm --prefix labextension run --silent

help:
	@echo "make demo        open the quickstart, with pi on the rehearsal model"
	@echo "make test-fast   the tests of pure rules, which need only Python"
	@echo "make test        install what the tests need, and run them"
	@echo "make test-full   also every case of each matrix, and the tests that need root or large downloads"
	@echo "make lint        ruff, mypy, import-linter, Biome and tsc"
	@echo "make bench       measure each speed beside its baseline (or one: make bench BENCH=starting)"
	@echo "make faults      kill a busy server 100 times, and check that nothing is lost"
	@echo "make reference   remake the reference and the settings' types from their declarations"
	@echo "make docs        build the manual as a site, which oz docs opens; fails on a broken link"
	@echo "make pins        for a release: pin the manual's names, and write a sample study"
	@echo "make pictures    remake the pictures in the README and the manual"

demo: front-end
	@$(BIN)/oz demo

test-fast: .venv/.fast
	$(BIN)/pytest -n 2 -m "rules and not full" tests/core tests/features

# Three at a time, since most tests wait on another process for much of theirs.
test: test-tools docs
	$(NPM) test
	$(TESTING) $(BIN)/pytest -n 3

test-full: test-tools docs
	$(TESTING) $(BIN)/python -m tests.backends.kinds.small_model
	$(TESTING) $(BIN)/python -m tests.clients jupyter-ai
	$(call REQUIREMENTS,["project"]["optional-dependencies"]["speech"]) > .venv/requirements.txt
	$(BIN)/python -m pip install --quiet -r .venv/requirements.txt
	$(TESTING) $(BIN)/python -m tests.features.speech.small_whisper
	$(NPM) test
	$(TESTING) $(BIN)/pytest -n 3 -m "full or not full"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) lint

reference: .venv/.dev
	$(BIN)/python -m scripts.reference

docs: .venv/.dev
	$(BIN)/python scripts/site/build.py

pins: test-tools
	$(TESTING) $(BIN)/python -m tests.releases.sample

BENCH = enter_to_text starting turn_overhead many_sessions many_agents growth long_replies large_study project_change preview pass_through recording class_load
bench: test-tools
	@missed=; for each in $(BENCH); do echo "== $$each"; \
		$(TESTING) $(BIN)/python -m tests.benchmarks.$$each || missed="$$missed $$each"; done; \
		test -z "$$missed" || { echo "Missed a target:$$missed"; exit 1; }

faults: .venv/.dev
	$(TESTING) $(BIN)/python -m tests.reliability.campaign

pictures: test-tools
	$(TESTING) $(BIN)/python -m tests.browser.pictures

test-tools: .venv/.dev front-end
	@$(TESTING) $(BIN)/python -m tests.prepare
	@$(TESTING) $(BIN)/python -m tests.clients llm
	@$(TESTING) $(BIN)/oz install pi claude codex
	@# As pip would. Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile it anew.
	@$(BIN)/python -m compileall -q oz_jupyter

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Oz needs Python 3.11 or newer. Install it, or name it: make PYTHON=/path/to/python"; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { \
		sudo=$$(test "$$(id -u)" = 0 || echo sudo); package=$(notdir $(PYTHON))-venv; \
		$${sudo:+sudo -n} sh -c "apt-get update -qq && apt-get install -y -qq $$package" || \
		{ echo "Python's venv module is missing. Run this, then try again: $$sudo apt-get install $$package"; exit 1; }; }
	$(PYTHON) -m venv .venv

# Only Oz's dependencies. Installing Oz itself would build the front end, and pytest finds it here anyway.
.venv/.fast: pyproject.toml | $(BIN)/pip
	$(call REQUIREMENTS,["project"]["dependencies"]) > .venv/requirements.txt
	$(BIN)/python -m pip install --quiet -r .venv/requirements.txt hypothesis pytest pytest-timeout pytest-xdist
	@touch $@

.venv/.package: pyproject.toml | $(BIN)/pip
	@echo "Installing Oz and building its panels. The first time takes a few minutes."
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@ .venv/.front-end

.venv/.dev: pyproject.toml | $(BIN)/pip
	@echo "Installing Oz with its test tools. The first time takes a few minutes."
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@ .venv/.package .venv/.fast .venv/.front-end

# In a make of its own, which sees that an install has just built it.
front-end: .venv/.package
	@$(MAKE) --silent .venv/.front-end

.venv/.front-end: $(FRONT_END)
	@echo "Building the panels."
	test -x $(BIN)/npm || { $(call REQUIREMENTS,["build-system"]["requires"]) > .venv/requirements.txt && \
		$(BIN)/python -m pip install --quiet -r .venv/requirements.txt; }
	$(if $(filter %/package.json,$?),$(TESTING) npm --prefix labextension install --silent)
	$(NPM) build
	rm -rf $(EXTENSION) && cp -R oz_jupyter/labextension $(EXTENSION)
	@touch $@
