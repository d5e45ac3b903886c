#!/usr/bin/env bash
# A copy of the bundle runs with nothing else, and takes no compiler along.
set -euo pipefail
cp -rL "$1" "$TEST_TMPDIR/bundle"
cd "$TEST_TMPDIR/bundle"
# A sanitizer more than doubles it.
grep -q __asan_init bin/run || (($(du -sm . | cut -f1) < 40))
[[ $(ldd bin/run) != *LLVM* ]]
env -i "VK_ADD_DRIVER_FILES=$VK_ADD_DRIVER_FILES" bin/run >"$TEST_TMPDIR/times" 2>"$TEST_TMPDIR/log" || {
  cat "$TEST_TMPDIR/log"
  exit 1
}
grep -E '^conformance: [1-9][0-9]+ passed, 0 failed' "$TEST_TMPDIR/log"
(($(grep -cE $'^matmul\t[^\t]+\t[0-9.]*[1-9]' "$TEST_TMPDIR/times") >= 3))
(($(grep -cE $'^[a-z0-9_]+\tmodel\t[0-9.]*[1-9]' "$TEST_TMPDIR/times") == 5))
