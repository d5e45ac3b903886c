#!/usr/bin/env bash
# All of the tutorial but its Bazel project, which tests/consumer/check.sh builds.
set -euo pipefail
root=$PWD
# shellcheck source=tests/tutorial/follow.sh
source tests/tutorial/follow.sh
cd "$TEST_TMPDIR"
write_files "$root/docs/tutorial.md"
PATH=$root:$PATH run_commands "$root/docs/tutorial.md" '^(tenon|sed) '
