load("//:defs.bzl", "tenon_benchmark", "tenon_library", "tenon_test")
load("//tools:cc.bzl", "tenon_cc_example")
load("//tools:software_vulkan.bzl", "SOFTWARE_VULKAN_ENV")

package(default_visibility = ["//tests:__subpackages__"])

tenon_library(
    name = "matmul",
    src = "matmul.tir",
)

tenon_test(
    name = "matmul_test",
    size = "small",
    inputs = {"m": "7"},
    library = ":matmul",
)

tenon_benchmark(
    name = "matmul_benchmark",
    inputs = {"m": "256"},
    library = ":matmul",
)

tenon_cc_example(
    name = "aot",
    srcs = [
        "on_cpu.cc",
        "product.h",
    ],
    deps = [":matmul"],
)

tenon_library(
    name = "gpu_matmul",
    src = "matmul.tir",
    gpu = "portable",
)

tenon_test(
    name = "gpu_matmul_test",
    size = "small",
    inputs = {"m": "7"},
    library = ":gpu_matmul",
)

tenon_cc_example(
    name = "aot_vulkan",
    srcs = [
        "on_vulkan.cc",
        "product.h",
    ],
    env = SOFTWARE_VULKAN_ENV,
    deps = [":gpu_matmul"],
)
