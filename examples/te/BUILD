load("//tools:cc.bzl", "tenon_cc_example", "tenon_cc_library")
load("//tools:software_vulkan.bzl", "SOFTWARE_VULKAN_ENV")

COMMON = [
    ":matrix",
    "//driver",
    "//ir",
    "//te",
    "@com_google_absl//absl/log:absl_check",
    "@com_google_absl//absl/status:statusor",
]

tenon_cc_example(
    name = "matmul_cpu",
    srcs = ["matmul_cpu.cc"],
    deps = COMMON + ["//runtime"],
)

tenon_cc_example(
    name = "matmul_vulkan",
    srcs = ["matmul_vulkan.cc"],
    env = SOFTWARE_VULKAN_ENV,
    deps = COMMON + [
        "//ir:gpu",
        "//runtime:abi",
        "//runtime/vulkan",
    ],
)

tenon_cc_library(
    name = "matrix",
    srcs = [],
    deps = ["@dlpack"],
)

tenon_cc_example(
    name = "scan",
    srcs = ["scan.cc"],
    deps = COMMON,
)
