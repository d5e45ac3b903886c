load("//driver/rules:package.bzl", "package_archive")
load("//tools:cc.bzl", "tenon_cc_binary")

exports_files([
    ".clang-tidy",
    "LICENSE",
    "README.md",
    "docs/models.md",
    "docs/python.md",
    "docs/schedules.md",
    "docs/tutorial.md",
    "examples/matmul_tiled.tir",
])

# Unlike the rules' compiler, this knows where the pinned packages are installed. So it has a
# software Vulkan device, and a copy of it still finds its libraries.
tenon_cc_binary(
    name = "tenon",
    srcs = ["//driver/cli:local_main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        "//driver/cli:process",
        "@com_google_absl//absl/strings",
        "@tenon_llvm//:installed_libraries",
        "@tenon_onnx//:installed_libraries",
        "@tenon_software_vulkan//:installed_libraries",
        "@tenon_software_vulkan//:prefix",
    ],
)

package_archive(
    name = "package",
    compiler = "//driver/rules:compiler",
    files = {
        "LICENSE": "share/tenon",
        "//driver/rules:THIRD_PARTY": "share/tenon",
        "//driver/rules:TenonConfig.cmake": "lib/cmake/Tenon",
        "//runtime:abi.h": "include/tenon/runtime",
        "//runtime:context.h": "include/tenon/runtime",
    },
    libraries = {
        "//runtime": "lib/libtenon_runtime.a",
        "//runtime/vulkan": "lib/libtenon_vulkan.a",
    },
    visibility = ["//visibility:public"],
)

# Each layer is open to itself and to the layers above it.

package_group(
    name = "support_users",
    packages = ["//..."],
)

package_group(
    name = "ir_users",
    includes = [":analysis_users"],
    packages = ["//ir/..."],
)

package_group(
    name = "analysis_users",
    includes = [
        ":codegen_users",
        ":transforms_users",
    ],
    packages = ["//analysis/..."],
)

package_group(
    name = "transforms_users",
    includes = [":te_users"],
    packages = ["//transforms/..."],
)

package_group(
    name = "te_users",
    includes = [":graph_users"],
    packages = ["//te/..."],
)

package_group(
    name = "graph_users",
    includes = [":driver_users"],
    packages = ["//graph/..."],
)

package_group(
    name = "codegen_users",
    includes = [":driver_users"],
    packages = ["//codegen/..."],
)

package_group(
    name = "runtime_users",
    includes = [":driver_users"],
    packages = ["//runtime/..."],
)

package_group(
    name = "driver_users",
    packages = [
        "//",
        "//benchmarks/...",
        "//driver/...",
        "//python/...",
        "//tests/...",
    ],
)

# Test support is testonly, and open to every layer.
package_group(
    name = "tests_users",
    packages = ["//..."],
)
