load("//tools:cc.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "affine_form",
    visibility = ["//:analysis_users"],
    deps = [
        ":interval",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "analyzer",
    visibility = ["//:analysis_users"],
    deps = [
        ":affine_form",
        ":inequalities",
        ":interval",
        "//ir",
        "//ir:entry_checks",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_library(
    name = "inequalities",
    deps = [
        ":affine_form",
        ":interval",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "interval",
    visibility = ["//:analysis_users"],
    deps = ["//ir"],
)

tenon_cc_library(
    name = "relax",
    visibility = ["//:analysis_users"],
    deps = [
        ":affine_form",
        ":analyzer",
        ":interval",
        ":simplifier",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "simplifier",
    visibility = ["//:analysis_users"],
    deps = [
        ":affine_form",
        ":analyzer",
        ":interval",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)
