load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "cache_primitives",
    deps = [
        ":loop_tree",
        ":simple_block",
        "//analysis:accesses",
        "//analysis:block_access_region",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "//ir:try",
        "//transforms:infer_blocks",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "cache_primitives_test",
    deps = [
        ":cache_primitives",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "compute_at",
    deps = [
        ":loop_tree",
        ":simple_block",
        "//analysis:accesses",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:reduction_nest",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "compute_at_test",
    deps = [
        ":compute_at",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
        "//transforms:lower_blocks",
        "//transforms:lower_init",
        "//transforms:shrink_buffers",
        "//transforms:simplify",
    ],
)

tenon_cc_library(
    name = "distribute",
    deps = [
        ":loop_primitives",
        ":loop_tree",
        ":simple_block",
        "//analysis:accesses",
        "//analysis:dependence",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:rows",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "distribute_test",
    deps = [
        ":distribute",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "loop_primitives",
    visibility = ["//:transforms_users"],
    deps = [
        ":loop_tree",
        "//analysis:dependence",
        "//analysis:init_hoisting",
        "//analysis:reduction",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "//ir:entry_checks",
        "//ir:reduction_nest",
        "//ir:try",
        "//ir/script:printer",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "loop_primitives_test",
    deps = [
        ":loop_primitives",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "loop_tree",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "pack_primitives",
    deps = [
        ":loop_tree",
        ":simple_block",
        "//analysis:accesses",
        "//analysis:dependence",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:try",
        "//transforms:infer_blocks",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "pack_primitives_test",
    deps = [
        ":pack_primitives",
        "//ir",
        "//ir/script:printer",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "reduction_primitives",
    deps = [
        ":loop_tree",
        ":simple_block",
        "//analysis:init_hoisting",
        "//analysis:reduction",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:reduction_nest",
        "//ir:try",
        "//transforms:infer_blocks",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "reduction_primitives_test",
    deps = [
        ":reduction_primitives",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "schedule",
    visibility = ["//:transforms_users"],
    deps = [
        ":cache_primitives",
        ":compute_at",
        ":distribute",
        ":loop_primitives",
        ":loop_tree",
        ":pack_primitives",
        ":reduction_primitives",
        ":simple_block",
        ":thread_primitives",
        "//ir",
        "//ir:threads",
        "//ir:try",
        "//transforms:infer_blocks",
        "//transforms:lower_match_buffers",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "schedule_test",
    deps = [
        ":schedule",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "simple_block",
    visibility = ["//:transforms_users"],
    deps = [
        ":loop_tree",
        "//analysis:accesses",
        "//ir",
        "//ir:effects",
        "//ir:reduction_nest",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "thread_primitives",
    deps = [
        ":loop_tree",
        "//analysis:accesses",
        "//analysis:dependence",
        "//analysis:reduction",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:rows",
        "//ir:scoped_memory",
        "//ir:threads",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "thread_primitives_test",
    deps = [
        ":thread_primitives",
        "//ir",
        "//ir:scoped_memory",
        "//ir:threads",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)
