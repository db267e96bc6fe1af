#!/usr/bin/env bash
# Builds the unit tests with AddressSanitizer and UndefinedBehaviorSanitizer, and runs them.
#
#   scripts/sanitize.sh [CTEST_OPTION...]
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"
build_dir=$root/build-sanitize

install_packages "${build_packages[@]}" clang libclang-rt-dev libgtest-dev libgmock-dev python3
# The kernel is mostly inlined. With sanitizers, g++ takes over a quarter of an hour for each
# instruction set, and clang twice as long as it needs if ASan's checks are inlined too.
flags="-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all"
build unit_tests -DMPITRACE_TESTS=ON -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS="$flags -fsanitize-address-outline-instrumentation"
exec ctest --test-dir "$build_dir" --label-regex unit --no-tests=error --output-on-failure \
  --parallel "$(nproc)" "$@"
