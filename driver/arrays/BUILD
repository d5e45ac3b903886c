load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "callable",
    visibility = ["//:driver_users"],
    deps = [
        ":prototype",
        ":strided",
        "//driver:kernel",
        "//driver/data:resident_tensor",
        "//ir",
        "//ir/semantics:argument",
        "//runtime:abi",
        "//support:diagnostic",
        "//support:try",
        "//transforms/normalize:argument_layouts",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "callable_test",
    deps = [
        ":callable",
        "//driver",
        "//tests:support",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "prototype_test",
    deps = [
        ":prototype",
        "//driver/data:tensor",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "saved_kernel",
    visibility = ["//:driver_users"],
    deps = [
        ":prototype",
        "//codegen/llvm:cpu",
        "//driver:image",
        "//ir",
        "//ir/script:parser",
        "//ir/script:printer",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/crc:crc32c",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "prototype",
    visibility = ["//:driver_users"],
    deps = [
        "//driver:call",
        "//driver:size_values",
        "//ir",
        "//ir/script:printer",
        "//ir/semantics:argument",
        "//ir/semantics:entry_checks",
        "//ir/semantics:index_arithmetic",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "saved_kernel_test",
    deps = [
        ":saved_kernel",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "strided",
    visibility = ["//:driver_users"],
    deps = [
        "//driver/data:resident_tensor",
        "//support:try",
        "//transforms/normalize:argument_layouts",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "strided_test",
    deps = [
        ":strided",
        "//tests:support",
        "@com_google_absl//absl/algorithm:container",
    ],
)
