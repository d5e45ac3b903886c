#!/usr/bin/env bash
# python_test.bzl sets the three paths.
set -euo pipefail
export PYTHONPATH=$PWD/$PACKAGE PYTHONDONTWRITEBYTECODE=1 TENON_VULKAN_FALLBACK=$PWD/${LOADER%/*}
exec "$(readlink -f "$PYTHON")" -m pytest -q -p no:cacheprovider --basetemp="$TEST_TMPDIR/pytest" "$@"
