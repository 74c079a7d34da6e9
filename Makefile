# Every target sets up what it needs. Needs Python 3.11+, Node 20 and make.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
BLENDER := .venv/blender/$(notdir $(BIN))/python
PAGE := src/nakmuay/assets/page/index.html
PAGE_SOURCES := $(shell git ls-files web 2>/dev/null)

.PHONY: play test test-slow check setup

play: .venv/installed-play $(PAGE)
	$(BIN)/nakmuay play $(ARGS)

setup: .venv/installed-all $(PAGE)

test: setup
	npm --prefix web test
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow" $(ARGS)

# The long tests, and Blender, OpenSim, Warp, Ray and Stable-Baselines3: about 1 GB to download.
test-slow: setup .venv/installed-slow
	NAKMUAY_BPY_PYTHON=$$(ls $(abspath $(BLENDER)) 2>/dev/null) $(BIN)/pytest --numprocesses 2 --dist loadfile -m slow $(ARGS)

check: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/pyright
	$(BIN)/lint-imports --no-logo
	npm --prefix web run check

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed-play: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-all: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[train,dev]"
	touch $@ .venv/installed-play

# Blender's package wants an older NumPy, and Python 3.11. On any other Python its tests are skipped.
.venv/installed-slow: .venv/installed-all
	$(BIN)/python -m pip install --quiet torch==2.13.0 --editable ".[warp,cluster,compare,opensim]"
	if $(BIN)/python -c "import sys; sys.exit(sys.version_info[:2] != (3, 11))"; then \
		$(BIN)/python -m venv .venv/blender && $(BLENDER) -m pip install --quiet "bpy==4.5.*"; fi
	touch $@

web/node_modules/.package-lock.json: web/package-lock.json
	npm --prefix web ci --no-audit --no-fund

$(PAGE): web/node_modules/.package-lock.json $(wildcard $(PAGE_SOURCES))
	npm --prefix web run build
