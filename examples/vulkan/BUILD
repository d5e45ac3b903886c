load("//tools:cc.bzl", "tenon_cc_example")

tenon_cc_example(
    name = "saxpy",
    srcs = ["saxpy.cc"],
    visibility = ["//tests:__pkg__"],
    deps = [
        "//codegen/spirv",
        "//ir",
        "//ir:gpu",
        "//runtime:abi",
        "//runtime/vulkan",
    ],
)
