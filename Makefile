# Thin wrappers over the presets in CMakePresets.json.
#
#   make demo [FILE=path]        Index a CSV file, on the GPU if there is one.
#   make test [ARGS=...]         Run the tests; ARGS go to ctest. GPU tests are skipped without a GPU.
#   make test-one NAME=sort      Run the tests of one algorithm, from tests/algorithms.
#   make test-fuzz               Run the fuzzers briefly.
#   make test-long [ARGS=...]    Run the longer tests.
#   make gpu-check [STEPS=...]   On a GPU machine: build, tests, demo, sanitizers, bench.
#   make bench [ARGS=...]        Run the benchmarks; ARGS go to Google Benchmark.
#   make lint [STEPS=...]        Run the linters: format, python, tidy.
#   make format                  Reformat the sources.
#
# JOBS limits the parallel jobs, and CMAKE_ARGS go to the configure step.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(JOBS)
export CTEST_PARALLEL_LEVEL ?= $(JOBS)
export CMAKE_GENERATOR ?= $(if $(shell command -v ninja),Ninja,Unix Makefiles)
MAKEFLAGS += --no-print-directory

.PHONY: demo test test-one test-fuzz test-long gpu-check bench lint format clean require-cmake

demo: configure-demo
	cmake --build --preset demo
	build/demo/examples/csv_index/csv_index $(if $(FILE),"$$FILE")

test: configure-test
	cmake --build --preset test
	ctest --preset test $(ARGS)

test-one: configure-test
	cmake --build --preset test --target test_$(NAME)

test-fuzz: configure-test
	cmake --build --preset fuzz
	ctest --preset fuzz

test-long: configure-test
	cmake --build --preset long
	ctest --preset long $(ARGS)

gpu-check:
	scripts/gpu-check $(STEPS)

bench: configure-full
	cmake --build --preset bench
	build/full/benchmarks/lanefold_bench $(ARGS)

lint:
	scripts/lint $(STEPS)

format:
	scripts/lint reformat

clean:
	rm -rf build

configure-%: require-cmake
	cmake --preset $* $(CMAKE_ARGS)

require-cmake:
	@command -v cmake >/dev/null || \
	  { echo "CMake 3.25 or later is needed (Debian and Ubuntu: cmake)." >&2; exit 1; }
