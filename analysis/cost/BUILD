load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "operations",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//ir",
    ],
)

tenon_cc_test(
    name = "operations_test",
    deps = [
        ":operations",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "work",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//ir",
        "//ir/semantics:matrix_product",
    ],
)

tenon_cc_test(
    name = "work_test",
    deps = [
        ":work",
        "//tests:support",
    ],
)
