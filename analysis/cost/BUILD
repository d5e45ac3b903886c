load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "core",
    srcs = [],
    visibility = ["//:analysis_users"],
)

tenon_cc_library(
    name = "cycles",
    visibility = ["//:analysis_users"],
    deps = [
        ":core",
        ":traffic",
        ":trend",
        "//ir",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/hash",
    ],
)

tenon_cc_test(
    name = "cycles_test",
    deps = [
        ":cycles",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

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
    name = "traffic",
    deps = [
        ":core",
        ":trend",
        "//ir",
        "//ir/semantics:overlap_checks",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_library(
    name = "trend",
    visibility = ["//:analysis_users"],
    deps = [
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:inlined_vector",
    ],
)

tenon_cc_test(
    name = "trend_test",
    deps = [
        ":trend",
        "//ir",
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
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "work_test",
    deps = [
        ":work",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)
