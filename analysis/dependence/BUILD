load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "dependence",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":algebra",
        ":enumeration",
        ":witness",
        "//analysis/arith:analyzer",
        "//analysis/arith:example",
        "//analysis/arith:relax",
        "//ir",
        "//ir/script:printer",
        "//support:check",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "dependence_test",
    deps = [
        ":dependence",
        "//analysis/arith:analyzer",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "accesses",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:calls",
        "//ir:effects",
        "//ir:threads",
        "//ir/semantics:match_buffer",
        "//ir/semantics:matrix_product",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "accesses_test",
    deps = [
        ":accesses",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "algebra",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":digits",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "algebra_test",
    deps = [
        ":accesses",
        ":algebra",
        "//analysis/arith:analyzer",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "constants",
    visibility = ["//:analysis_users"],
    deps = [
        "//ir",
        "//ir:effects",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_library(
    name = "coverage",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":probes",
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "coverage_test",
    deps = [
        ":coverage",
        "//analysis/arith:analyzer",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "digits",
    deps = [
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "digits_test",
    deps = [
        ":digits",
        "//ir",
        "//ir/script:printer",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "divergence",
    visibility = ["//:analysis_users"],
    deps = [
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_test(
    name = "divergence_test",
    deps = [
        ":divergence",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "enumeration",
    deps = [
        ":accesses",
        ":algebra",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "enumeration_test",
    deps = [
        ":accesses",
        ":enumeration",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "probes",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        "//analysis/arith:relax",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_library(
    name = "sharing",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        ":algebra",
        ":dependence",
        ":divergence",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "witness",
    visibility = ["//:analysis_users"],
    deps = [
        ":accesses",
        "//analysis/arith:analyzer",
        "//analysis/arith:example",
        "//analysis/arith:relax",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "witness_test",
    deps = [
        ":witness",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)
