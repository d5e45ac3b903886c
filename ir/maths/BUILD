load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "exponential",
    visibility = ["//:ir_users"],
    deps = [
        ":real",
        "//ir",
        "//ir:build",
        "//ir:expr",
    ],
)

tenon_cc_library(
    name = "maths",
    visibility = ["//:ir_users"],
    deps = [
        ":exponential",
        ":real",
        ":trigonometric",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:expr",
        "//ir:operation",
        "//ir:rewrite",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "maths_test",
    size = "medium",
    deps = [
        ":maths",
        "//ir:rewrite",
        "//ir/interpreter",
        "//tests:accuracy",
        "@com_google_absl//absl/status",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "real",
    deps = [
        "//ir",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_library(
    name = "trigonometric",
    deps = [
        ":real",
        "//ir",
    ],
)
