# Debian's Python is the one that tools/need installs the test packages for.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
GROUPS = $(patsubst tests/real/test_%.py,%,$(wildcard tests/real/test_*.py))
PYTEST = $(PYTHON) -B -m pytest -q -p no:cacheprovider
MAKEFLAGS += --no-print-directory

# $(call compile,FOLDER,OPTIONS). Progress goes to standard error, so that `make run` prints only whyload's output.
compile = tools/need build && cmake -S . -B $(1) -DWHYLOAD_DOWNLOADS=$(CURDIR)/build/downloads $(2) $(CMAKE_FLAGS) >/dev/null && cmake --build $(1) -j $(JOBS) >&2

.PHONY: all run test test-threads test-desktop test-real bench demo fuzz lint dist clean

all:
	@$(call compile,build,-DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF)

# Status 1 says that whyload found a problem, so the run itself has worked.
run: all
	@build/whyload $(ARGS) || [ $$? = 1 ]

test:
	@tools/need test && tools/need uv && tools/need modules
	@$(call compile,build,-DWHYLOAD_TESTS=ON -DCMAKE_RULE_MESSAGES=OFF)
	@$(call compile,build/sanitize,-DWHYLOAD_TESTS=ON -DWHYLOAD_SANITIZE=ON -DCMAKE_RULE_MESSAGES=OFF)
	WHYLOAD=$(CURDIR)/build/sanitize/whyload $(PYTEST) tests --ignore tests/real
	WHYLOAD=$(CURDIR)/build/whyload $(PYTEST) tests --ignore tests/real

test-threads:
	@tools/need test
	@$(call compile,build/threads,-DWHYLOAD_SANITIZE_THREADS=ON -DCMAKE_RULE_MESSAGES=OFF)
	WHYLOAD=$(CURDIR)/build/threads/whyload $(PYTEST) tests/robustness/test_threads.py

# The short journey, on an executable that MinGW builds. `make dist` and `make test-real` have the long one.
test-desktop:
	@tools/need test && tools/need desktop
	@$(call compile,build/windows,-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc \
	  -DCMAKE_BUILD_TYPE=Debug -DCMAKE_RULE_MESSAGES=OFF)
	WHYLOAD_EXE=$(CURDIR)/build/windows/whyload.exe $(PYTEST) tests/real/test_wine_desktop.py -k 'not full'

# The groups under Wine would skip whyload.exe if it were missing, and test an old one if it were stale.
test-real: all
	@tools/need test && tools/need uv && tools/need modules && tools/need real && tools/need cluster
	@$(if $(WHYLOAD_EXE),,$(if $(filter wine% windows_reports,$(GROUPS)),tools/dist windows-x64))
	@$(call compile,build,-DWHYLOAD_TESTS=ON -DCMAKE_RULE_MESSAGES=OFF)
	@failed=; for group in $(GROUPS); do echo "== $$group"; $(PYTHON) -B tests/support/environments.py; \
	  WHYLOAD=$(CURDIR)/build/whyload $(PYTEST) tests/real/test_$$group.py $(ARGS) || [ $$? = 5 ] || failed="$$failed $$group"; \
	done; [ -z "$$failed" ] || { echo "failed:$$failed"; exit 1; }

bench: all
	@tools/need test && tools/need bench
	@PYTHONPATH=tests/support $(PYTHON) -B tests/bench/bench.py $(ARGS)

demo: all
	@tools/need test
	@PYTHONPATH=tests/support $(PYTHON) -B tests/demo.py

fuzz:
	@tools/need fuzz && tools/need test
	@$(call compile,build/fuzz,-DCMAKE_C_COMPILER=clang -DWHYLOAD_FUZZ=ON -DCMAKE_RULE_MESSAGES=OFF)
	@$(PYTHON) -B tests/fuzz/run.py $(ARGS)

lint: all
	@tools/lint

dist:
	@tools/dist $(ARGS)

clean:
	rm -rf build dist
