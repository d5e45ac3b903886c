load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "affine_form",
    visibility = ["//:analysis_users"],
    deps = [
        ":interval",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "affine_form_test",
    deps = [
        ":affine_form",
        "//ir",
        "//ir/script:printer",
    ],
)

tenon_cc_library(
    name = "analyzer",
    visibility = ["//visibility:public"],
    deps = [
        ":affine_form",
        ":inequalities",
        ":interval",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "analyzer_test",
    deps = [
        ":analyzer",
        ":interval",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "example",
    visibility = ["//:analysis_users"],
    deps = [
        ":affine_form",
        ":analyzer",
        ":interval",
        ":relax",
        ":simplifier",
        "//ir",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "example_test",
    deps = [
        ":analyzer",
        ":example",
        "//ir",
    ],
)

tenon_cc_library(
    name = "image",
    visibility = ["//:analysis_users"],
    deps = [
        ":affine_form",
        ":analyzer",
        ":relax",
        ":simplifier",
        "//ir",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "image_test",
    deps = [
        ":analyzer",
        ":image",
        ":simplifier",
        "//analysis/dependence:accesses",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "inequalities",
    deps = [
        ":affine_form",
        ":interval",
        "//ir",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:inlined_vector",
    ],
)

tenon_cc_test(
    name = "inequalities_test",
    deps = [
        ":affine_form",
        ":inequalities",
        "//ir",
    ],
)

tenon_cc_library(
    name = "interval",
    visibility = ["//:analysis_users"],
    deps = ["//ir"],
)

tenon_cc_test(
    name = "interval_test",
    deps = [
        ":interval",
        "//ir",
    ],
)

tenon_cc_library(
    name = "match",
    visibility = ["//:analysis_users"],
    deps = [
        ":affine_form",
        ":analyzer",
        ":interval",
        ":rules",
        "//ir",
        "//support:check",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "match_test",
    deps = [
        ":analyzer",
        ":match",
        ":rules",
        "//ir",
        "//ir/script:printer",
    ],
)

tenon_cc_library(
    name = "polynomial",
    visibility = ["//:analysis_users"],
    deps = [
        "//ir",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "polynomial_test",
    deps = [
        ":polynomial",
        "//ir",
    ],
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
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "relax_test",
    deps = [
        ":analyzer",
        ":relax",
        "//ir",
        "//ir/script:printer",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "rules",
    deps = ["//ir"],
)

tenon_cc_test(
    name = "rules_test",
    size = "medium",
    deps = [
        ":analyzer",
        ":match",
        ":rules",
        ":simplifier",
        "//ir",
        "//ir/script:printer",
        "//tests:oracle",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
        "@z3",
    ],
)

tenon_cc_library(
    name = "simplifier",
    visibility = ["//:analysis_users"],
    deps = [
        ":affine_form",
        ":analyzer",
        ":match",
        ":rules",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:inlined_vector",
    ],
)

tenon_cc_test(
    name = "simplifier_test",
    deps = [
        ":analyzer",
        ":interval",
        ":simplifier",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)
