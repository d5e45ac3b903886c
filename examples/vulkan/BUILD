load("//tools:cc.bzl", "tenon_cc_example")
load("//tools:software_vulkan.bzl", "SOFTWARE_VULKAN_ENV")

tenon_cc_example(
    name = "saxpy",
    srcs = ["saxpy.cc"],
    env = SOFTWARE_VULKAN_ENV,
    visibility = ["//tests:__pkg__"],
    deps = [
        "//codegen/spirv",
        "//ir",
        "//ir:gpu",
        "//runtime:abi",
        "//runtime/vulkan",
    ],
)
