load("//tools:cc.bzl", "tenon_cc_binary")

filegroup(
    name = "kernels",
    srcs = glob(["kernels/*.tir"]),
    visibility = ["//tests:__pkg__"],
)

# Manual, so that only those who run it install OpenBLAS.

tenon_cc_binary(
    name = "benchmarks",
    srcs = ["benchmarks.cc"],
    data = [":kernels"],
    tags = ["manual"],
    deps = [
        "//driver",
        "//driver:call",
        "//driver:files",
        "//driver:lower",
        "//driver:tensor",
        "//ir",
        "//ir:argument",
        "//ir/script:parser",
        "//runtime",
        "//runtime:abi",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_benchmark//:benchmark",
        "@openblas",
    ],
)
