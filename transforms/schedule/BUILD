load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "attributes",
    srcs = [],
    visibility = ["//:transforms_users"],
    deps = ["//ir"],
)

tenon_cc_library(
    name = "buffer_uses",
    visibility = ["//:transforms_users"],
    deps = [
        ":loop_tree",
        "//analysis:accesses",
        "//analysis:block_access_region",
        "//analysis:dependence",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:build",
        "//ir:data_type",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:reduction_nest",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:threads",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "cache_primitives",
    deps = [
        ":buffer_uses",
        ":loop_tree",
        ":simple_block",
        ":stage",
        "//analysis:accesses",
        "//analysis:probes",
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "//ir:try",
        "//transforms:lower_init",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "cache_primitives_test",
    deps = [
        ":cache_primitives",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "compute_at",
    deps = [
        ":buffer_uses",
        ":loop_tree",
        ":scopes",
        ":stage",
        "//analysis:accesses",
        "//analysis:dependence",
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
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
    name = "concurrency",
    deps = [
        "//analysis:accesses",
        "//analysis:races",
        "//analysis:reduction",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "concurrency_test",
    deps = [
        ":concurrency",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "distribute",
    visibility = ["//:transforms_users"],
    deps = [
        ":loop_primitives",
        ":loop_tree",
        "//analysis:accesses",
        "//analysis:coverage",
        "//analysis:dependence",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//ir",
        "//ir:effects",
        "//ir:rows",
        "//ir:try",
        "//transforms:lower_init",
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
    name = "inline_primitives",
    deps = [
        ":buffer_uses",
        ":loop_tree",
        ":stage",
        "//analysis:accesses",
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "inline_primitives_test",
    deps = [
        ":inline_primitives",
        "//tests:schedule_fixture",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "intrinsic",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:accesses",
        "//analysis:host_support",
        "//analysis:well_formed",
        "//analysis:work",
        "//ir",
        "//ir:argument",
        "//ir:build",
        "//ir:data_type",
        "//ir:effects",
        "//ir:equality",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:scalar",
        "//ir:span",
        "//ir:stmt",
        "//ir:threads",
        "//ir:try",
        "//ir:visit",
        "//ir/interpreter",
        "//transforms:guard_accesses",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "kind_primitives",
    deps = [
        ":concurrency",
        ":loop_tree",
        "//analysis:races",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:threads",
        "//ir:try",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "kind_primitives_test",
    deps = [
        ":kind_primitives",
        "//tests:schedule_fixture",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "layout_primitives",
    deps = [
        ":buffer_uses",
        ":loop_tree",
        ":scopes",
        "//analysis:accesses",
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//ir",
        "//ir:entry_checks",
        "//ir:try",
        "//transforms:double_buffer",
        "//transforms:memory_hints",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "layout_primitives_test",
    deps = [
        ":layout_primitives",
        "//tests:schedule_fixture",
    ],
)

tenon_cc_library(
    name = "loop_primitives",
    visibility = ["//:transforms_users"],
    deps = [
        ":loop_tree",
        "//analysis:dependence",
        "//analysis:init_hoisting",
        "//analysis:races",
        "//analysis:reduction",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "//ir:entry_checks",
        "//ir:reduction_nest",
        "//ir:threads",
        "//ir:try",
        "//ir/script:printer",
        "//transforms:memory_hints",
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
        "//ir:effects",
        "//ir:reduction_nest",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "pack_primitives",
    deps = [
        ":buffer_uses",
        ":loop_tree",
        ":simple_block",
        "//analysis:accesses",
        "//analysis:dependence",
        "//analysis:init_hoisting",
        "//analysis:reduction",
        "//analysis/arith:analyzer",
        "//ir:build",
        "//ir:data_type",
        "//ir:effects",
        "//ir:equality",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:reduction_nest",
        "//ir:rewrite",
        "//ir:span",
        "//ir:stmt",
        "//ir:sums",
        "//ir:try",
        "//ir:visit",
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
        "//ir:expr",
        "//ir:stmt",
        "//ir/script:printer",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "pad_einsum",
    deps = [
        ":buffer_uses",
        ":loop_tree",
        ":simple_block",
        "//analysis:reduction",
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:try",
        "//transforms:infer_blocks",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "pad_einsum_test",
    deps = [
        ":pad_einsum",
        "//tests:schedule_fixture",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "parts",
    visibility = ["//:transforms_users"],
    deps = [
        ":buffer_uses",
        "//ir:build",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "parts_test",
    deps = [
        ":parts",
        ":schedule_text",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "range_primitives",
    deps = [
        ":loop_primitives",
        ":loop_tree",
        "//analysis:accesses",
        "//analysis:dependence",
        "//analysis:meeting",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "//ir:reduction_nest",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "range_primitives_test",
    deps = [
        ":range_primitives",
        "//tests:schedule_fixture",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "reduction_primitives",
    deps = [
        ":buffer_uses",
        ":loop_tree",
        ":simple_block",
        "//analysis:dependence",
        "//analysis:init_hoisting",
        "//analysis:reduction",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:build",
        "//ir:expr",
        "//ir:function",
        "//ir:reduction_nest",
        "//ir:rewrite",
        "//ir:span",
        "//ir:stmt",
        "//ir:try",
        "//ir:visit",
        "//transforms:infer_blocks",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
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
    name = "rfactor",
    deps = [
        ":buffer_uses",
        ":loop_tree",
        ":simple_block",
        "//analysis:dependence",
        "//analysis:reduction",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:build",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:operation",
        "//ir:rewrite",
        "//ir:span",
        "//ir:stmt",
        "//ir:try",
        "//ir:visit",
        "//transforms:infer_blocks",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "rfactor_test",
    deps = [
        ":rfactor",
        "//tests:schedule_fixture",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "rolling_buffer",
    deps = [
        ":buffer_uses",
        ":loop_tree",
        ":stage",
        "//analysis:accesses",
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "rolling_buffer_test",
    deps = [
        ":rolling_buffer",
        "//tests:schedule_fixture",
    ],
)

tenon_cc_library(
    name = "schedule",
    visibility = ["//visibility:public"],
    deps = [
        ":attributes",
        ":buffer_uses",
        ":cache_primitives",
        ":compute_at",
        ":concurrency",
        ":distribute",
        ":inline_primitives",
        ":intrinsic",
        ":kind_primitives",
        ":layout_primitives",
        ":loop_primitives",
        ":loop_tree",
        ":pack_primitives",
        ":pad_einsum",
        ":parts",
        ":range_primitives",
        ":reduction_primitives",
        ":rfactor",
        ":rolling_buffer",
        ":scopes",
        ":shift_factor",
        ":simple_block",
        ":tensorize",
        ":trace",
        "//analysis:well_formed",
        "//ir:build",
        "//ir:concurrently",
        "//ir:data_type",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:index_arithmetic",
        "//ir:rewrite",
        "//ir:scoped_memory",
        "//ir:span",
        "//ir:stmt",
        "//ir:tables",
        "//ir:threads",
        "//ir:try",
        "//ir:visit",
        "//ir/script:expr_printer",
        "//ir/script:printer",
        "//transforms:infer_blocks",
        "//transforms:lower_blocks",
        "//transforms:lower_match_buffers",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "schedule_test",
    deps = [
        ":schedule",
        ":trace",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "schedule_text",
    visibility = ["//visibility:public"],
    deps = [
        ":intrinsic",
        ":schedule",
        ":text_steps",
        ":trace",
        "//analysis:well_formed",
        "//ir",
        "//ir:try",
        "//ir/script:evaluator",
        "//ir/script:grammar",
        "//ir/script:lexer",
        "//ir/script:parser",
        "//ir/script:syntax",
        "//ir/script:value",
        "//transforms:script_complete",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "schedule_text_test",
    deps = [
        ":schedule_text",
        "//ir",
        "//tests:schedule_fixture",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "scopes",
    visibility = ["//:transforms_users"],
    deps = [
        ":buffer_uses",
        ":loop_tree",
        ":simple_block",
        ":stage",
        "//analysis:accesses",
        "//analysis:dependence",
        "//analysis/arith:analyzer",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:threads",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "scopes_test",
    deps = [
        ":scopes",
        "//tests:schedule_fixture",
    ],
)

tenon_cc_library(
    name = "shift_factor",
    deps = [
        ":buffer_uses",
        ":simple_block",
        "//analysis:reduction",
        "//ir:build",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:try",
        "//ir:visit",
        "//transforms:infer_blocks",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "shift_factor_test",
    deps = [
        ":shift_factor",
        "//tests:schedule_fixture",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "simple_block",
    visibility = ["//:transforms_users"],
    deps = [
        ":loop_tree",
        "//analysis:accesses",
        "//analysis/arith:image",
        "//ir",
        "//ir:effects",
        "//ir:reduction_nest",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "stage",
    visibility = ["//:transforms_users"],
    deps = [
        ":buffer_uses",
        ":loop_tree",
        "//analysis:accesses",
        "//analysis:meeting",
        "//analysis:probes",
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:effects",
        "//ir:reduction_nest",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "tensorize",
    deps = [
        ":buffer_uses",
        ":intrinsic",
        ":loop_tree",
        ":simple_block",
        "//analysis:init_hoisting",
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:index_arithmetic",
        "//ir:match_buffer",
        "//ir:reduction_nest",
        "//ir:try",
        "//transforms:infer_blocks",
        "//transforms:lower_match_buffers",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "tensorize_test",
    deps = [
        ":schedule",
        ":schedule_text",
        ":tensorize",
        "//tests:schedule_fixture",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "text_steps",
    deps = [
        ":intrinsic",
        ":loop_primitives",
        ":loop_tree",
        ":schedule",
        "//ir:build",
        "//ir:data_type",
        "//ir:effects",
        "//ir:expr",
        "//ir:function",
        "//ir:scalar",
        "//ir:span",
        "//ir:stmt",
        "//ir:threads",
        "//ir:try",
        "//ir:visit",
        "//ir/script:value",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "trace",
    visibility = ["//:transforms_users"],
    deps = [
        ":loop_tree",
        "//ir:expr",
        "//ir:function",
        "//ir:stmt",
        "//ir/script:printer",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/strings",
    ],
)
