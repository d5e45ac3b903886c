#!/usr/bin/env bash
# Checks what leaves the repository: the examples' programs, the archive, and a library for Python.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

tools/bazel build //:package //examples/aot:aot //examples/aot:aot_vulkan //examples/model
python=$(third_party/install_packages.sh third_party/packages/python.txt)
cache=$(dirname "$python")

# What ships knows only the system's Vulkan, so the pinned software device is named for it.
vulkan=$(third_party/install_packages.sh third_party/packages/vulkan.txt)
with_vulkan() {
  LD_LIBRARY_PATH=$vulkan/lib VK_ADD_DRIVER_FILES=$vulkan/share/vulkan/icd.d "$@"
}

check_program() {
  local built=bazel-bin/examples/$3/$1
  strip -o "$work/$1" "$built"
  local bytes
  bytes=$(stat -c %s "$work/$1")
  echo "$1 has $bytes bytes, stripped"
  ((bytes < $2)) || fail "that is not under $2"
  if nm -C "$built" | grep -E 'llvm::|absl::|spvtools::|onnx::'; then
    fail "$1 holds part of the compiler"
  fi
  # This makes the loader pass over the toolchain's folders.
  /lib64/ld-linux-x86-64.so.2 --inhibit-rpath '' "$work/$1"
}
check_program aot 100000 aot
with_vulkan check_program aot_vulkan 1000000 aot
check_program model 300000 model
if objdump -p "$work/model" | grep NEEDED | grep -vE 'lib(c|m|pthread)\.so|ld-linux'; then
  fail "a model needs more than the C library"
fi

echo "== the archive"
tar -C "$work" -xf bazel-bin/tenon.tar.gz
tenon=$work/tenon/bin/tenon
if ldd "$tenon" | grep -F -e "$cache" -e 'not found'; then fail "it needs the toolchain"; fi
# The archive holds the rules' compiler. With such a path in that, no two machines would share a cache.
if grep -rlF "$cache" "$work/tenon"; then fail "those hold the path of the toolchain"; fi
env -i "$tenon" run examples/matmul.tir -DM=7 -DN=19 -DK=13 --random 1 --verify

env -i "$tenon" run examples/model/edges.onnx --random 1 --verify

echo "== the same bytes from another process"
for script in benchmarks/kernels/*.tir examples/model/edges.onnx; do
  for machine in --cpu=x86-64-v2,x86-64-v4 --gpu=nvidia; do
    for name in first second; do "$tenon" build "$script" "$machine" -o "$work/$name.o"; done
    cmp "$work/first.o" "$work/second.o"
  done
done

echo "== CMake"
cmake=$(third_party/install_packages.sh third_party/packages/cmake.txt)/bin
PATH=$cmake:$PATH cmake -G Ninja -S tests/shipping/cmake -B "$work/build" -DCMAKE_PREFIX_PATH="$work/tenon"
PATH=$cmake:$PATH cmake --build "$work/build"
"$work/build/on_cpu"
with_vulkan "$work/build/on_vulkan"

echo "== Python"
"$python/bin/python" -m pip install --quiet --target "$work/site" apache-tvm-ffi==0.1.14.post1
"$tenon" build examples/aot/matmul.tir --cpu x86-64-v2,x86-64-v3 -o "$work/matmul.so"
PYTHONPATH=$work/site "$python/bin/python" "$root/examples/python/call.py" "$work/matmul.so"
