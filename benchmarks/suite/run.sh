#!/usr/bin/env bash
# Runs the kernels beside their peers, which it installs on first use. See --help.
set -euo pipefail
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
root=$here/../..

peers=$("$root/third_party/install_packages.sh" "$root/third_party/packages/suite.txt")
"$peers/bin/pip" install --quiet --requirement "$here/requirements.txt"
if [[ -z ${TENON:-} ]]; then
  (cd "$root" && tools/bazel build //:tenon)
fi
TENON=${TENON:-$root/bazel-bin/tenon} exec "$peers/bin/python" -B "$here/suite.py" "$@"
