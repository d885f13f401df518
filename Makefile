# make run     the paint app; with no display, the sample drawing
# make check   lint, types, import layers and the quick tests
# make test    those, and all the tests
# make docs    the manual as a site, in out/manual
# make test-platforms   the kernels on ARM64 under QEMU, and on Windows under Wine
# make bench   speed and error beside the peers
# Each sets up what it needs in .venv.

PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
BUILD_KERNELS := $(BIN)/python -m inkplane.jit.build
PYTEST := $(BIN)/pytest -n 2 --dist worksteal
WINDOW_PACKAGES := xvfb xdotool openbox fontconfig fonts-dejavu-core libdbus-1-3 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 \
	libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxcb-xkb1

QUICK_TESTS := pixels picture commands paths text effects shapes density pick document arranging circles wireframe mode7 release rooms

.PHONY: run check docs test test-platforms lint kernels checked-kernels system-packages bench clean

# The app opens once it can draw, and the other kernels are compiled while it runs.
run: .venv/has-video
	@$(BUILD_KERNELS) cpu document images items jit lowering picture surface text
	@if [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ] || [ "$$(uname)" != Linux ]; then \
		nice $(BUILD_KERNELS) >/dev/null 2>&1 & $(BIN)/inkplane; else \
		echo "There is no display, so here is the sample drawing instead."; \
		mkdir -p out && $(BIN)/python -m inkplane.demos.sample out/sample.png; fi

check: lint kernels
	$(PYTEST) -m "not gpu" $(QUICK_TESTS:%=tests/test_%.py)

docs: .venv/has-docs
	$(BIN)/mkdocs build --strict

# What comes first mostly waits for the network or uses one core, so it goes side by side.
test:
	@$(MAKE) --no-print-directory -j3 system-packages lint kernels checked-kernels .venv/oldest-matplotlib
	$(PYTEST)
	NUMBA_BOUNDSCHECK=1 $(PYTEST) -m "kernels and not gpu"

system-packages:
	@sh .ci/system-packages libegl1 libgl1 libfontconfig1 mesa-vulkan-drivers libvulkan1 librsvg2-bin poppler-utils ghostscript \
		fonts-dejavu-core fonts-noto-core fonts-noto-color-emoji fonts-wqy-microhei fonts-noto-cjk libfribidi0 chromium chromium-driver xournalpp xclip tiled $(WINDOW_PACKAGES)

# Hundreds of tests start Python, and each would compile the source again if bytecode may not be written.
kernels: .venv/has-dev
	$(BIN)/python -m compileall -q src
	$(BUILD_KERNELS)

checked-kernels: .venv/has-dev
	NUMBA_BOUNDSCHECK=1 $(BUILD_KERNELS)

test-platforms: .venv/has-base
	$(BUILD_KERNELS)
	$(BIN)/python tests/platforms/run.py

lint: .venv/has-dev
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench:
	@sh .ci/system-packages libegl1 libgl1 libfontconfig1 libcairo2-dev pkg-config gcc g++ cmake fonts-noto-core fonts-liberation fonts-wqy-microhei $(WINDOW_PACKAGES)
	@$(MAKE) --no-print-directory .venv/has-bench
	$(BUILD_KERNELS)
	$(BIN)/python benchmarks/real_scenes.py
	$(BIN)/python benchmarks/gpu_edges.py
	$(BIN)/python benchmarks/strokes.py
	$(BIN)/python benchmarks/cores.py
	$(BIN)/python benchmarks/sprites.py
	$(BIN)/python benchmarks/fills.py
	$(BIN)/python benchmarks/shapes.py
	$(BIN)/python benchmarks/everyday.py
	$(BIN)/python benchmarks/mixes.py
	$(BIN)/python benchmarks/paths.py
	$(BIN)/python benchmarks/effects.py
	$(BIN)/python benchmarks/densities.py
	$(BIN)/python benchmarks/everyday_figures.py
	$(BIN)/python benchmarks/gallery_figures.py
	$(BIN)/python benchmarks/path_errors.py
	$(BIN)/python benchmarks/labels.py
	$(BIN)/python benchmarks/scripts.py
	$(BIN)/python benchmarks/figures.py
	$(BIN)/python benchmarks/series.py
	$(BIN)/python benchmarks/pen.py
	$(BIN)/python benchmarks/turtles.py
	$(BIN)/python benchmarks/live.py
	$(BIN)/python benchmarks/circles.py
	$(BIN)/python benchmarks/wireframes.py
	$(BIN)/python benchmarks/ground.py
	$(BIN)/python benchmarks/canvas.py
	$(BIN)/python benchmarks/lessons.py
	$(BIN)/python benchmarks/exports.py
	$(BIN)/python benchmarks/latency.py
	$(BIN)/python benchmarks/kills.py
	$(BIN)/python benchmarks/startup.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.$(if $(filter base,$*),,[$*])'
	@touch $@

.venv/oldest-matplotlib: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps --target $@ matplotlib==3.9.0

clean:
	rm -rf .venv out dist src/inkplane/jit/built .*_cache .hypothesis
	find . -name __pycache__ -prune -exec rm -rf {} +
