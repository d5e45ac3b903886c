load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "flatten_buffers",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir/semantics:entry_checks",
        "//transforms/normalize:fix_layouts",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "flatten_buffers_test",
    deps = [
        ":flatten_buffers",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "guard_accesses",
    visibility = ["//:transforms_users"],
    deps = [
        ":lower_blocks",
        ":lower_init",
        "//analysis:bounds",
        "//analysis/arith:analyzer",
        "//ir",
        "//support:try",
        "//transforms/normalize:fix_layouts",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "guard_accesses_test",
    deps = [
        ":guard_accesses",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "lower_blocks",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "//ir:attributes",
        "//support:check",
    ],
)

tenon_cc_test(
    name = "lower_blocks_test",
    deps = [
        ":lower_blocks",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "lower_init",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence:accesses",
        "//analysis/reductions:init_hoisting",
        "//ir",
        "//ir/semantics:reduction_nest",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "lower_init_test",
    deps = [
        ":lower_blocks",
        ":lower_init",
        "//ir",
        "//ir/semantics:reduction_nest",
        "//tests:support",
        "//transforms/normalize:simplify",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "mark_kernels",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/dependence:accesses",
        "//analysis/dependence:constants",
        "//ir",
        "//ir:attributes",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "mark_kernels_test",
    deps = [
        ":mark_kernels",
        "//ir",
        "//ir:attributes",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "partition_loops",
    visibility = ["//:transforms_users"],
    deps = [
        ":unroll_loops",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//analysis/arith:relax",
        "//ir",
        "//ir:effects",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "partition_loops_test",
    deps = [
        ":partition_loops",
        "//ir",
        "//tests:support",
        "//transforms/normalize:simplify",
    ],
)

tenon_cc_library(
    name = "unroll_loops",
    visibility = ["//:transforms_users"],
    deps = ["//ir"],
)

tenon_cc_test(
    name = "unroll_loops_test",
    deps = [
        ":unroll_loops",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "widen_offsets",
    visibility = ["//:transforms_users"],
    deps = ["//ir"],
)

tenon_cc_test(
    name = "widen_offsets_test",
    deps = [
        ":widen_offsets",
        "//tests:support",
    ],
)
