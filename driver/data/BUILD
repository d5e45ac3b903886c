load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "npy",
    visibility = ["//:driver_users"],
    deps = [
        ":tensor",
        "//ir",
        "//support:diagnostic",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_test(
    name = "npy_test",
    deps = [
        ":npy",
        ":tensor",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "resident_tensor",
    visibility = ["//:driver_users"],
    deps = [
        "//ir",
        "//ir/semantics:argument",
        "//runtime:abi",
        "//support:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "tensor",
    visibility = ["//:driver_users"],
    deps = [
        "//ir",
        "//runtime:abi",
        "//support:check",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "tensor_test",
    deps = [
        ":tensor",
        "//ir",
        "//tests:support",
    ],
)
