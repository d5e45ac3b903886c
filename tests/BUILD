load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_test(
    name = "abi_test",
    deps = [
        ":support",
        "//driver",
        "//ir",
        "//ir:argument",
        "//ir/interpreter",
        "//runtime:abi",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "conformance_test",
    size = "medium",
    deps = [
        ":support",
        "//codegen/llvm:cpu",
        "//driver",
        "//driver:call",
        "//driver:lower",
        "//driver:tensor",
        "//ir",
        "//ir/interpreter",
        "//runtime",
        "//runtime:abi",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "kernels_test",
    size = "medium",
    data = ["//benchmarks:kernels"],
    deps = [
        ":support",
        "//codegen/llvm:cpu",
        "//driver",
        "//driver:call",
        "//driver:files",
        "//driver:lower",
        "//driver:npy",
        "//driver:verify",
        "//ir",
        "//ir/script:parser",
        "//runtime",
        "//runtime:abi",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "schedule_fixture",
    testonly = True,
    visibility = ["//:tests_users"],
    deps = [
        ":support",
        "//ir",
        "//transforms/schedule",
        "@com_google_googletest//:gtest",
    ],
)

tenon_cc_library(
    name = "support",
    testonly = True,
    visibility = ["//:tests_users"],
    deps = [
        "//analysis:well_formed",
        "//driver:call",
        "//driver:verify",
        "//ir",
        "//ir:index_arithmetic",
        "//ir:try",
        "//ir/interpreter",
        "//ir/script:parser",
        "//ir/script:printer",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_googletest//:gtest",
    ],
)
