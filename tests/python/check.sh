#!/usr/bin/env bash
# Usage: check.sh [WHAT]
# Installs the wheel in a new virtual environment, and uses it there. WHAT is something else to
# give pip, such as a git URL.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

tools=$(third_party/install_packages.sh third_party/packages/wheel.txt)
source=${1:-}
if [[ -z $source ]]; then
  tools/bazel build //python:wheel
  source=$PWD/$(tools/bazel cquery --output=files //python:wheel 2>/dev/null)
  bytes=$(stat -c %s "$source")
  echo "the wheel has $bytes bytes"
  ((bytes < 60000000)) || fail "that is not under 60 MB"
  "$tools/bin/auditwheel" show "$source" | tr '\n' ' ' |
    grep -oE 'following platform tag: "manylinux_2_(1[0-9]|2[0-8])_x86_64"' || fail "auditwheel objects"
fi

cp examples/matmul.tir examples/model/edges.onnx "$work"
cd "$work"
"$tools/bin/python" -m venv venv
venv/bin/pip install --quiet numpy "$source"
if grep -rlF "$(dirname "$tools")" venv/lib/python*/site-packages/tenon; then
  fail "those hold the path of the toolchain"
fi

cat >use.py <<'END'
import numpy as np
import tenon
from tenon import T

@tenon.jit
def double(X: T.Buffer(("n",))):
    for i in range(X.shape[0]):
        X[i] *= 2

x = np.ones(4, np.float32)
double(x[::2])
assert x.tolist() == [2, 1, 2, 1]
edges, shares = tenon.compile("edges.onnx")(np.ones((1, 1, 9, 9), np.float32))
assert edges.shape == (1, 2, 4, 4) and shares.tolist() == [[0.5, 0.5]]
END
env -i venv/bin/python use.py
env -i venv/bin/tenon run matmul.tir -DM=7 -DN=19 -DK=13 --random 1 --verify
env -i venv/bin/tenon run edges.onnx --random 1 --verify
venv/bin/tenon build matmul.tir -o matmul.so
version=$(venv/bin/python -c 'import tenon; print(tenon.__version__)')
[[ $(venv/bin/tenon --version) == "tenon $version" ]] || fail "python/BUILD has another version"
