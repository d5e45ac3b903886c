load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "init_hoisting",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//ir/semantics:reduction_nest",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "matrix_units",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:dot_product",
        "//ir:gpu",
        "//ir:threads",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "reduction",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:relax",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//ir/semantics:sums",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "reduction_test",
    deps = [
        ":reduction",
        "//ir",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "selection",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:match",
        "//ir",
        "//ir:effects",
    ],
)

tenon_cc_library(
    name = "sum_loops",
    visibility = ["//:analysis_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//ir/semantics:sums",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "sum_loops_test",
    deps = [
        ":sum_loops",
        "//analysis/arith:analyzer",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)
