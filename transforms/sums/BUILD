load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "fuse_products",
    visibility = ["//:transforms_users"],
    deps = [
        ":sum_rewriter",
        "//analysis/dependence:accesses",
        "//analysis/reductions:sum_loops",
        "//ir",
        "//ir/semantics:sums",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "fuse_products_test",
    deps = [
        ":fuse_products",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "level_sums",
    visibility = ["//:transforms_users"],
    deps = [
        ":sum_rewriter",
        "//analysis/arith:analyzer",
        "//analysis/dependence:accesses",
        "//analysis/reductions:sum_loops",
        "//ir",
        "//ir:threads",
        "//ir/semantics:entry_checks",
        "//transforms/lower:unroll_loops",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "level_sums_test",
    deps = [
        ":level_sums",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "sum_rewriter",
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//analysis/reductions:sum_loops",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "widen_sums",
    visibility = ["//:transforms_users"],
    deps = [
        ":sum_rewriter",
        "//analysis/dependence:accesses",
        "//analysis/reductions:sum_loops",
        "//ir",
        "//ir/semantics:sums",
    ],
)

tenon_cc_test(
    name = "widen_sums_test",
    deps = [
        ":widen_sums",
        "//ir",
        "//tests:support",
    ],
)
