load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "maths",
    visibility = ["//:ir_users"],
    deps = [
        ":exponential",
        ":real",
        ":trigonometric",
        "//ir",
    ],
)

tenon_cc_test(
    name = "maths_test",
    size = "medium",
    deps = [
        ":maths",
        "//ir",
        "//ir/interpreter",
        "//tests:accuracy",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "exponential",
    visibility = ["//:ir_users"],
    deps = [
        ":real",
        "//ir",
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
