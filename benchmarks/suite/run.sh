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
# So that the peers and the built kernels find a Vulkan loader, and the software device where there is no other.
vulkan=$("$root/third_party/install_packages.sh" "$root/third_party/packages/vulkan.txt")
export IREE_HAL_VULKAN_LIBVULKAN_PATH=$vulkan/lib
export LD_PRELOAD=$vulkan/lib/libvulkan.so.1
export VK_ADD_DRIVER_FILES=$vulkan/share/vulkan/icd.d
TENON=${TENON:-$root/bazel-bin/tenon} exec "$peers/bin/python" -B "$here/suite.py" "$@"
