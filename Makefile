# A thin front to CMake. BUILD names the build folder, OPTIONS goes to CMake and TESTS to pytest.
BUILD ?= build
JOBS ?= $(shell nproc)
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
MAKEFLAGS += --no-print-directory

.PHONY: all configure daemons demo test lint fuzz bench clean

all: configure
	@cmake --build $(BUILD) -j $(JOBS)

configure:
	@scripts/packages.sh build
	@scripts/openssl.sh
	@cmake -S . -B $(BUILD) --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF $(OPTIONS) >/dev/null

daemons:
	@scripts/daemons.sh

demo: all daemons
	@scripts/demo.sh $(BUILD)

bench: all daemons
	@scripts/packages.sh test
	@for script in $(filter-out bench/harness.py,$(wildcard bench/*.py)); do \
		echo "== $$script"; PQTOLL_BUILD=$(BUILD) $(PYTHON) $$script || exit 1; done

test: all daemons
	@scripts/packages.sh test
	@cmake --build $(BUILD) -j $(JOBS) --target test_programs
	@PQTOLL_BUILD=$(BUILD) $(PYTHON) -m pytest $(TESTS)

# FUZZ takes seconds for each target, and then names: make fuzz FUZZ="600 capture"
fuzz:
	@scripts/packages.sh fuzz
	@$(MAKE) configure BUILD=$(BUILD)-fuzz \
		OPTIONS="-DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-g1 -DPQTOLL_SANITIZE=ON -DPQTOLL_FUZZ=ON"
	@cmake --build $(BUILD)-fuzz -j $(JOBS) --target fuzzers
	@$(PYTHON) tests/fuzz/run.py $(BUILD)-fuzz $(FUZZ)

lint:
	@scripts/packages.sh lint
	@$(MAKE) all BUILD=$(BUILD) OPTIONS=-DPQTOLL_WERROR=ON
	@cmake --build $(BUILD) -j $(JOBS) --target test_programs
	@scripts/lint.sh $(BUILD)

clean:
	rm -rf $(BUILD)
