load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "block_axes",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir/semantics:reduction_nest",
        "//support:lists",
        "//support:try",
        "//transforms/normalize:infer_blocks",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "caches",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/dependence:accesses",
        "//analysis/dependence:probes",
        "//ir",
        "//ir:effects",
        "//support:try",
        "//transforms/lower:lower_init",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:movable_block",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "caches_test",
    deps = [
        ":caches",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "compute_at",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//support:try",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:movable_block",
        "//transforms/schedule/common:scopes",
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
        "//transforms/lower:lower_blocks",
        "//transforms/lower:lower_init",
        "//transforms/memory:shrink_buffers",
        "//transforms/normalize:simplify",
    ],
)

tenon_cc_library(
    name = "decompose_padding",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence",
        "//ir",
        "//ir:effects",
        "//support:try",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "distribute",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        ":loops",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//analysis/dependence:coverage",
        "//ir",
        "//ir:effects",
        "//ir/semantics:private_copies",
        "//ir/semantics:reduction_nest",
        "//support:try",
        "//transforms/lower:lower_init",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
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
    name = "factor_selection",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/dependence",
        "//analysis/reductions:selection",
        "//ir",
        "//ir/semantics:reduction_nest",
        "//support:lists",
        "//support:try",
        "//transforms/normalize:infer_blocks",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "factor_selection_test",
    deps = [
        ":factor_selection",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "inlining",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:simplifier",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//support:try",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:movable_block",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "inlining_test",
    deps = [
        ":inlining",
        "//tests:schedule_fixture",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "intrinsic",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:well_formed",
        "//analysis/cost:work",
        "//analysis/dependence:accesses",
        "//analysis/verify:host_support",
        "//ir",
        "//ir:effects",
        "//ir:threads",
        "//ir/interpreter",
        "//ir/semantics:argument",
        "//support:try",
        "//transforms/lower:guard_accesses",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "layouts",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/dependence:accesses",
        "//ir",
        "//support:lists",
        "//support:try",
        "//transforms/memory:double_buffer",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:scopes",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "layouts_test",
    deps = [
        ":layouts",
        "//tests:schedule_fixture",
    ],
)

tenon_cc_library(
    name = "loop_kinds",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        "//analysis:races",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:threads",
        "//support:try",
        "//transforms/schedule/common:concurrency",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "loop_kinds_test",
    deps = [
        ":loop_kinds",
        "//tests:schedule_fixture",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "loops",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis:races",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//analysis/dependence",
        "//analysis/reductions:init_hoisting",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:effects",
        "//ir/script:printer",
        "//ir/semantics:reduction_nest",
        "//support:try",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "loops_test",
    deps = [
        ":loops",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "packing",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//analysis/dependence:constants",
        "//analysis/reductions:init_hoisting",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:effects",
        "//ir/semantics:reduction_nest",
        "//ir/semantics:sums",
        "//support:lists",
        "//support:try",
        "//transforms/normalize:infer_blocks",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "packing_test",
    deps = [
        ":packing",
        "//ir",
        "//ir/script:printer",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "pad_einsum",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:simplifier",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:effects",
        "//support:lists",
        "//support:try",
        "//transforms/normalize:infer_blocks",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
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
    name = "ranges",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        ":loops",
        "//analysis/arith:analyzer",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//ir/semantics:reduction_nest",
        "//support:try",
        "//transforms/normalize:shifts",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "ranges_test",
    deps = [
        ":ranges",
        "//tests:schedule_fixture",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "reductions",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence",
        "//analysis/reductions:init_hoisting",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir/semantics:reduction_nest",
        "//support:lists",
        "//support:try",
        "//transforms/normalize:infer_blocks",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "reductions_test",
    deps = [
        ":reductions",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
    ],
)

tenon_cc_library(
    name = "rfactor",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/dependence",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:effects",
        "//support:lists",
        "//support:try",
        "//transforms/normalize:infer_blocks",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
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
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:effects",
        "//support:try",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:movable_block",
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
    name = "shift_factor",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:effects",
        "//support:try",
        "//transforms/normalize:infer_blocks",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:simple_block",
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
    name = "tensorize",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        ":intrinsic",
        "//analysis/arith:analyzer",
        "//analysis/arith:image",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/reductions:init_hoisting",
        "//ir",
        "//ir/semantics:index_arithmetic",
        "//ir/semantics:match_buffer",
        "//ir/semantics:reduction_nest",
        "//support:lists",
        "//support:try",
        "//transforms/normalize:infer_blocks",
        "//transforms/normalize:lower_match_buffers",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "tensorize_test",
    deps = [
        ":tensorize",
        "//tests:schedule_fixture",
        "//tests:support",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "online_softmax",
    visibility = ["//transforms/schedule:__subpackages__"],
    deps = [
        ":loops",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//analysis/dependence:accesses",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:effects",
        "//support:lists",
        "//support:try",
        "//transforms/normalize:infer_blocks",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "online_softmax_test",
    deps = [
        ":online_softmax",
        "//tests:support",
        "//transforms/schedule",
        "@com_google_absl//absl/strings",
    ],
)
