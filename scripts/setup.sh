# shellcheck shell=bash
# Sourced by the run scripts: installs missing Debian or Ubuntu packages, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
missing=()

# need PACKAGE COMMAND...: notes the package unless the command succeeds.
need() {
  "${@:2}" >/dev/null 2>&1 || missing+=("$1")
}

has_header() {
  "${CXX:-g++}" -E -x c++ -include "$1" /dev/null
}

install_missing() {
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "Please install what Debian calls: ${missing[*]}" >&2
    exit 1
  fi
  echo "Installing with apt-get: ${missing[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
  missing=()
}

need_build_tools() {
  need g++ command -v "${CXX:-g++}"
  need cmake command -v cmake
  need ninja-build command -v ninja
  install_missing
}

need_test_libraries() {
  has_header catch2/catch_all.hpp >/dev/null 2>&1 || need catch2 has_header catch2/catch.hpp
  need libmpfr-dev has_header mpfr.h
}

need_benchmark_libraries() {
  need libbenchmark-dev has_header benchmark/benchmark.h
  need libeigen3-dev has_header eigen3/Eigen/Core
  need python3 command -v python3
}

cuda_toolkit() {
  dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")"
}

# configure NAME CMAKE_OPTIONS...: sets $build to build/NAME.
configure() {
  build=$root/build/$1
  cmake -S "$root" -B "$build" -G Ninja "${@:2}"
}

# After configure, with the examples on. Says why not.
has_gpu() {
  if ! grep -q "^build if_gpu:" "$build/build.ninja"; then
    echo "No CUDA toolkit 12.2 or later is in use."
    return 1
  fi
  cmake --build "$build" --target if_gpu || exit
  RECKON_REQUIRE_GPU=0 "$build/examples/if_gpu" true
}
