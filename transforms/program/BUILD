load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "arena",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:program",
        "//transforms/autoschedule/common:nest",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "arena_test",
    deps = [
        ":arena",
        ":testing",
        "//ir",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "bind_constants",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "//ir/semantics:entry_checks",
        "//ir/semantics:index_arithmetic",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "constant_statements",
    deps = [
        ":dataflow",
        "//ir",
        "//ir:effects",
        "//transforms/autoschedule/common:nest",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_library(
    name = "dataflow",
    deps = [
        ":outline",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:calls",
        "//ir:effects",
        "//ir:program",
        "//support:lists",
        "//support:try",
        "//transforms/memory:clear_temporaries",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "grouping",
    deps = [
        ":dataflow",
        "//ir",
        "//ir:attributes",
        "//support:lists",
        "//transforms/autoschedule/common:nest",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_library(
    name = "hoist_constant_work",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/dependence:constants",
        "//ir",
        "//ir:effects",
        "//ir:program",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "hoist_constant_work_test",
    deps = [
        ":hoist_constant_work",
        "//analysis:well_formed",
        "//ir",
        "//ir:program",
        "//support:lists",
        "//tests:support",
        "//transforms/lower:flatten_buffers",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "host",
    visibility = ["//:transforms_users"],
    deps = [
        ":arena",
        "//ir",
        "//ir:attributes",
        "//ir:calls",
        "//ir:program",
        "//ir/semantics:entry_checks",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_library(
    name = "layouts",
    deps = [
        ":dataflow",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/dependence:accesses",
        "//analysis/reductions:reduction",
        "//ir",
        "//support:lists",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "layouts_test",
    deps = [
        ":layouts",
        ":testing",
        "//ir",
        "//ir:program",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "merge_dimensions",
    deps = [
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "merge_dimensions_test",
    deps = [
        ":merge_dimensions",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "one_row",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/dependence:accesses",
        "//analysis/dependence:constants",
        "//ir",
        "//ir:program",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "one_row_test",
    deps = [
        ":one_row",
        ":testing",
        "//ir:program",
        "//ir/script:printer",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "outline",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "//ir:threads",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "partition",
    visibility = ["//:transforms_users"],
    deps = [
        ":constant_statements",
        ":dataflow",
        ":grouping",
        ":layouts",
        ":merge_dimensions",
        ":outline",
        ":views",
        "//analysis:bounds",
        "//ir",
        "//ir:program",
        "//ir/semantics:index_arithmetic",
        "//ir/semantics:matrix_product",
        "//ir/semantics:tables",
        "//support:try",
        "//transforms/lower:lower_blocks",
        "//transforms/lower:lower_init",
        "//transforms/normalize:lower_match_buffers",
        "//transforms/schedule:privatize_temporaries",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "partition_test",
    deps = [
        ":partition",
        ":testing",
        "//ir:program",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "testing",
    testonly = True,
    deps = [
        ":bind_constants",
        ":partition",
        "//ir",
        "//ir:program",
        "//support:lists",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "views",
    deps = [
        ":dataflow",
        "//analysis/arith:analyzer",
        "//analysis/arith:polynomial",
        "//analysis/arith:simplifier",
        "//ir",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_library(
    name = "waits",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "//ir:attributes",
        "//ir:effects",
        "//ir:program",
        "//ir:threads",
        "//support:lists",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "waits_test",
    deps = [
        ":waits",
        "//ir:program",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)
