# shellcheck shell=bash
# For scripts that test under Pythons from conda-forge, with the library that `make test` has built.

readonly pythons=$PWD/build/pythons
readonly library=$PWD/build/test/c_api/liblanefold.so.1

export MAMBA_ROOT_PREFIX=$pythons/mamba MAMBA_REGISTER_ENVS=false
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

# In this project around python/ the library is ready-made, so only the extension is compiled.
prepare_project() {
  command -v micromamba >/dev/null || fail "micromamba is needed, to install the Pythons." || return
  [[ -e $library ]] || fail "$library is missing: run 'make test' first." || return
  mkdir -p "$pythons" && cat >"$pythons/CMakeLists.txt" <<'CMAKE'
cmake_minimum_required(VERSION 3.25)
project(lanefold_extension LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(LANEFOLD_UNITY_BUILD ON)
add_library(lanefold::c SHARED IMPORTED)
set_target_properties(lanefold::c PROPERTIES IMPORTED_LOCATION ${LIBRARY})
target_include_directories(lanefold::c INTERFACE ${CHECKOUT}/c_api ${CHECKOUT}/include)
add_subdirectory(${CHECKOUT}/python python)
CMAKE
}

# install_environment FOLDER CONDA_PACKAGE... -- PYPI_PACKAGE...
install_environment() {
  local folder=$1 wanted=${*:2} from_conda=()
  [[ $(cat "$folder/installed" 2>/dev/null) != "$wanted" ]] || return 0
  shift
  while [[ $1 != -- ]]; do
    from_conda+=("$1")
    shift
  done
  shift
  rm -rf "$folder" &&
    micromamba create --quiet --yes --no-pyc --prefix "$folder" --override-channels --channel conda-forge \
      pip "${from_conda[@]}" &&
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action=ignore \
      --no-compile --only-binary=:all: "$@" &&
    echo "$wanted" >"$folder/installed"
}

# prepare_python VERSION: leaves that Python in $pythons/VERSION/env, and the package for it in
# $pythons/VERSION/build/python.
prepare_python() {
  local env=$pythons/$1/env build=$pythons/$1/build
  install_environment "$env" "python=$1" -- nanobind numpy pytest &&
    cmake -S "$pythons" -B "$build" --log-level=WARNING -DCHECKOUT="$PWD" -DLIBRARY="$library" \
      -DPython_EXECUTABLE="$env/bin/python" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0 \
      -DCMAKE_RULE_MESSAGES=OFF &&
    cmake --build "$build"
}
