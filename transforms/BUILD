load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "align_storage",
    visibility = ["//:transforms_users"],
    deps = [
        ":memory_hints",
        "//analysis:accesses",
        "//ir",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "align_storage_test",
    deps = [
        ":align_storage",
        ":memory_hints",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "clear_temporaries",
    visibility = ["//:transforms_users"],
    deps = [
        ":lower_blocks",
        ":lower_init",
        "//analysis:unwritten_reads",
        "//ir:build",
        "//ir:data_type",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:function",
        "//ir:gpu",
        "//ir:rewrite",
        "//ir:span",
        "//ir:stmt",
        "//ir:threads",
        "//ir:try",
        "//ir:visit",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "clear_temporaries_test",
    deps = [
        ":clear_temporaries",
        "//ir:function",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "double_buffer",
    visibility = ["//:transforms_users"],
    deps = [
        ":memory_hints",
        ":shrinker",
        "//analysis:accesses",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:rows",
        "//ir:threads",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "double_buffer_test",
    deps = [
        ":double_buffer",
        ":memory_hints",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "fix_layouts",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "fix_layouts_test",
    deps = [
        ":fix_layouts",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "flatten_buffers",
    visibility = ["//:transforms_users"],
    deps = [
        ":fix_layouts",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:entry_checks",
        "@com_google_absl//absl/container:flat_hash_map",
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
    name = "fuse_products",
    visibility = ["//:transforms_users"],
    deps = [
        ":sum_rewriter",
        "//analysis:accesses",
        "//analysis:sum_loops",
        "//ir:build",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:sums",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "fuse_products_test",
    deps = [
        ":fuse_products",
        "//ir:function",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "guard_accesses",
    visibility = ["//:transforms_users"],
    deps = [
        ":fix_layouts",
        ":lower_blocks",
        ":lower_init",
        "//analysis:bounds",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:try",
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
    name = "infer_blocks",
    visibility = ["//:transforms_users"],
    deps = [
        ":straighten_loops",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "infer_blocks_test",
    deps = [
        ":infer_blocks",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "insert_prefetches",
    visibility = ["//:transforms_users"],
    deps = [
        ":memory_hints",
        "//analysis:accesses",
        "//analysis:work",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "insert_prefetches_test",
    deps = [
        ":insert_prefetches",
        ":memory_hints",
        ":simplify",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "level_sums",
    visibility = ["//:transforms_users"],
    deps = [
        ":sum_rewriter",
        ":unroll_loops",
        "//analysis:accesses",
        "//analysis:sum_loops",
        "//analysis/arith:analyzer",
        "//ir:build",
        "//ir:data_type",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:threads",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "level_sums_test",
    deps = [
        ":level_sums",
        "//ir:function",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "lower_blocks",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "//ir:threads",
        "@com_google_absl//absl/log:absl_check",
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
        "//analysis:accesses",
        "//analysis:init_hoisting",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:reduction_nest",
        "//ir:try",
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
        ":simplify",
        "//ir",
        "//ir:reduction_nest",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "lower_match_buffers",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "//ir:match_buffer",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_test(
    name = "lower_match_buffers_test",
    deps = [
        ":lower_match_buffers",
        ":simplify",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "memory_hints",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "//ir:entry_checks",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "narrow_indices",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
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
    name = "partition_loops",
    visibility = ["//:transforms_users"],
    deps = [
        ":unroll_loops",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_test(
    name = "partition_loops_test",
    deps = [
        ":partition_loops",
        ":simplify",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "place_buffers",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:dependence",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:build",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:threads",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_test(
    name = "place_buffers_test",
    deps = [
        ":place_buffers",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "privatize_temporaries",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:dependence",
        "//analysis/arith:analyzer",
        "//ir",
        "//transforms/schedule:distribute",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "privatize_temporaries_test",
    deps = [
        ":privatize_temporaries",
        "//analysis:races",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "script_complete",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:accesses",
        "//analysis:block_access_region",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "script_complete_test",
    deps = [
        ":script_complete",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "serialize_host_loops",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:threads",
    ],
)

tenon_cc_test(
    name = "serialize_host_loops_test",
    deps = [
        ":serialize_host_loops",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "shrink_buffers",
    visibility = ["//:transforms_users"],
    deps = [
        ":shrinker",
        "//analysis:accesses",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:threads",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_test(
    name = "shrink_buffers_test",
    deps = [
        ":shrink_buffers",
        ":simplify",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "shrinker",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:accesses",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:build",
        "//ir:expr",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_library(
    name = "simplify",
    visibility = ["//:transforms_users"],
    deps = [
        ":name_quotients",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:build",
        "//ir:concurrently",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:reduction_nest",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "simplify_test",
    deps = [
        ":simplify",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "sum_rewriter",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:accesses",
        "//analysis:dependence",
        "//analysis:sum_loops",
        "//analysis/arith:analyzer",
        "//ir:build",
        "//ir:data_type",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:threads",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "unroll_loops",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "//ir:build",
        "//ir:function",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:visit",
    ],
)

tenon_cc_test(
    name = "unroll_loops_test",
    deps = [
        ":unroll_loops",
        "//ir:function",
        "//ir:stmt",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "vectorize_loops",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:reduction",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:span",
        "//ir:stmt",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:overload",
    ],
)

tenon_cc_test(
    name = "vectorize_loops_test",
    deps = [
        ":simplify",
        ":vectorize_loops",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "shuffle_accesses",
    visibility = ["//:transforms_users"],
    deps = [
        ":lanes",
        "//ir:build",
        "//ir:effects",
        "//ir:equality",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_library(
    name = "lanes",
    deps = [
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//ir:build",
        "//ir:expr",
        "//ir:visit",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_library(
    name = "group_products",
    visibility = ["//:transforms_users"],
    deps = [
        ":lanes",
        "//analysis:reduction",
        "//ir:build",
        "//ir:dot_product",
        "//ir:equality",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:visit",
    ],
)

tenon_cc_test(
    name = "shuffle_accesses_test",
    deps = [
        ":shuffle_accesses",
        ":simplify",
        ":unroll_loops",
        ":vectorize_loops",
        "//ir:build",
        "//ir:expr",
        "//ir:function",
        "//ir:stmt",
        "//ir:visit",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "lanes_test",
    deps = [
        ":lanes",
        "//ir:build",
        "//ir:expr",
    ],
)

tenon_cc_test(
    name = "group_products_test",
    deps = [
        ":group_products",
        ":simplify",
        ":unroll_loops",
        ":vectorize_loops",
        "//ir:function",
        "//ir:stmt",
        "//ir:visit",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "split_constant_work",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:constants",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:stmt",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "split_constant_work_test",
    deps = [
        ":flatten_buffers",
        ":split_constant_work",
        "//analysis:well_formed",
        "//ir:function",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "share_temporaries",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:constants",
        "//analysis/arith:analyzer",
        "//ir:build",
        "//ir:effects",
        "//ir:equality",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:threads",
        "//ir:visit",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)

tenon_cc_test(
    name = "share_temporaries_test",
    deps = [
        ":flatten_buffers",
        ":share_temporaries",
        "//ir:function",
        "//ir:stmt",
        "//ir:visit",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "mark_kernels",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:constants",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:marks",
        "//ir:stmt",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "name_quotients",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir:build",
        "//ir:data_type",
        "//ir:effects",
        "//ir:equality",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:visit",
    ],
)

tenon_cc_test(
    name = "name_quotients_test",
    deps = [
        ":name_quotients",
        ":simplify",
        "//ir:expr",
        "//ir:function",
        "//ir:stmt",
        "//ir:visit",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "hoist_allocations",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//ir:build",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:stack",
        "//ir:stmt",
        "//ir:visit",
    ],
)

tenon_cc_test(
    name = "hoist_allocations_test",
    deps = [
        ":flatten_buffers",
        ":hoist_allocations",
        "//ir:function",
        "//ir:stmt",
        "//ir:visit",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "mark_kernels_test",
    deps = [
        ":mark_kernels",
        "//ir",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "straighten_loops",
    deps = [
        "//analysis:reduction",
        "//ir",
        "//ir:build",
        "//ir:effects",
        "//ir:equality",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:threads",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "straighten_loops_test",
    deps = [
        ":straighten_loops",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "widen_sums",
    visibility = ["//:transforms_users"],
    deps = [
        ":sum_rewriter",
        "//analysis:accesses",
        "//analysis:sum_loops",
        "//ir:build",
        "//ir:data_type",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:sums",
        "//ir:visit",
    ],
)

tenon_cc_test(
    name = "widen_sums_test",
    deps = [
        ":widen_sums",
        "//ir:function",
        "//tests:support",
    ],
)
