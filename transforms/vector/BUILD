load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "form_tile_products",
    visibility = ["//:transforms_users"],
    deps = [
        ":lanes",
        "//analysis/reductions:matrix_units",
        "//ir",
        "//ir:dot_product",
        "//ir/semantics:matrix_product",
    ],
)

tenon_cc_test(
    name = "form_tile_products_test",
    deps = [
        ":form_tile_products",
        ":group_products",
        ":vectorize_loops",
        "//ir",
        "//ir/script:parser",
        "//tests:support",
        "//transforms/lower:unroll_loops",
        "//transforms/normalize:simplify",
    ],
)

tenon_cc_library(
    name = "group_products",
    visibility = ["//:transforms_users"],
    deps = [
        ":lanes",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:dot_product",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "group_products_test",
    deps = [
        ":group_products",
        ":vectorize_loops",
        "//ir",
        "//tests:support",
        "//transforms/lower:unroll_loops",
        "//transforms/normalize:simplify",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "lanes",
    deps = [
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//analysis/cost:core",
        "//ir",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "lanes_test",
    deps = [
        ":lanes",
        "//ir",
    ],
)

tenon_cc_library(
    name = "narrow_indices",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//ir",
    ],
)

tenon_cc_test(
    name = "narrow_indices_test",
    deps = [
        ":narrow_indices",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "prepare_lanes",
    visibility = ["//:transforms_users"],
    deps = [
        ":lanes",
        ":strips",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//transforms/lower:unroll_loops",
        "//transforms/schedule/common:buffer_uses",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "prepare_lanes_test",
    deps = [
        ":prepare_lanes",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "safe_loads",
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_library(
    name = "scatters",
    deps = [
        ":strips",
        "//analysis/dependence:accesses",
        "//analysis/reductions:sum_loops",
        "//ir",
        "//ir:effects",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_library(
    name = "searches",
    deps = [
        ":strips",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "share_loads",
    deps = [
        ":lanes",
        "//ir",
        "//ir:effects",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_library(
    name = "shuffle_accesses",
    visibility = ["//:transforms_users"],
    deps = [
        ":lanes",
        ":share_loads",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "shuffle_accesses_test",
    deps = [
        ":shuffle_accesses",
        ":vectorize_loops",
        "//ir",
        "//tests:support",
        "//transforms/lower:unroll_loops",
        "//transforms/normalize:simplify",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "strips",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_library(
    name = "vectorize_loops",
    visibility = ["//:transforms_users"],
    deps = [
        ":lanes",
        ":safe_loads",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:effects",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:overload",
    ],
)

tenon_cc_test(
    name = "vectorize_loops_test",
    deps = [
        ":vectorize_loops",
        "//ir",
        "//tests:support",
        "//transforms/lower:guard_accesses",
        "//transforms/normalize:simplify",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "vectorize_remaining",
    visibility = ["//:transforms_users"],
    deps = [
        ":accumulators",
        ":scatters",
        ":searches",
        ":strips",
        ":wavefronts",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/cost:core",
        "//analysis/cost:cycles",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//analysis/reductions:reduction",
        "//analysis/reductions:sum_loops",
        "//ir",
        "//ir:effects",
        "//ir/semantics:sums",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "vectorize_remaining_test",
    deps = [
        ":vectorize_remaining",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "wavefronts",
    deps = [
        ":strips",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//analysis/arith:relax",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//analysis/reductions:reduction",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "wavefronts_test",
    deps = [
        ":wavefronts",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "accumulators",
    deps = [
        ":strips",
        "//analysis/dependence:accesses",
        "//analysis/reductions:reduction",
        "//analysis/reductions:sum_loops",
        "//ir",
        "//ir/semantics:sums",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
    ],
)
