#!/usr/bin/env bash
# Fuzzes a parser under ASan and UBSan: fuzz_parser.sh script|schedule|npy|onnx FOLDER [LIBFUZZER_FLAGS]
# FOLDER keeps the corpus, which starts from the repository's own examples, and what is found.
set -euo pipefail

parser=${1:?script, schedule, npy or onnx}
corpus=$(realpath -m "${2:?a folder}")/$parser
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
mkdir -p "$corpus"

script_seeds() {
  cp benchmarks/kernels/*.tir "$corpus"
  cp examples/*.tir "$corpus"
  schedule_seeds
}

# Each example of the reference, from its script to its last step.
schedule_seeds() {
  awk -v corpus="$corpus" '
    /^def f\(/ { signature = $0 }
    /^```/ || /^# After/ { file = "" }
    /^# Steps/ { indent = "" }
    file { print indent $0 > file }
    /^```python/ && signature {
      file = corpus "/example" NR
      indent = "    "
      print "@T.prim_func\n" signature > file
    }' docs/schedules.md
}

npy_seeds() {
  local type order
  for type in '|b1' '<i2' '>u4' '<f4' '|V2'; do
    for order in True False; do
      printf "\x93NUMPY\x01\x00\x46\x00%-69s\n%0$((6 * ${type:2}))d" \
        "{'descr': '$type', 'fortran_order': $order, 'shape': (2, 3), }" 0 >"$corpus/${type:1}$order"
    done
  done
}

# The operator tests of the `onnx` package make a much better start, if they are copied here first.
onnx_seeds() {
  cp examples/model/edges.onnx "$corpus"
}

"${parser}_seeds"
tools/bazel run --config=libfuzzer "//tests/fuzz:${parser}_fuzzer" -- "$corpus" \
  "-artifact_prefix=$corpus-" -max_len=4096 -timeout=20 -max_total_time=600 "${@:3}"
