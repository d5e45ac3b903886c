load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "autoschedule",
    visibility = ["//:transforms_users"],
    deps = [
        ":contraction_rule",
        ":default_rule",
        ":fusion_rule",
        ":gpu_rule",
        ":inlining_rule",
        ":nest",
        ":tuning",
        ":untangle",
        "//analysis:verify_memory",
        "//analysis:work",
        "//ir",
        "//ir:expr",
        "//ir:function",
        "//ir:gpu",
        "//ir:stmt",
        "//ir:target",
        "//ir:threads",
        "//ir:visit",
        "//transforms/gpu:offload",
        "//transforms/schedule",
        "//transforms/schedule:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "autoschedule_test",
    deps = [
        ":autoschedule",
        "//ir",
        "//ir/script:parser",
        "//tests:support",
        "//transforms/schedule",
        "//transforms/schedule:trace",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "blocking",
    deps = [
        ":sizes",
        ":tuning",
        "//ir",
        "//ir:target",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "blocking_test",
    deps = [
        ":blocking",
        "//ir",
    ],
)

tenon_cc_library(
    name = "contraction_rule",
    deps = [
        ":blocking",
        ":contraction_roles",
        ":default_rule",
        ":nest",
        ":sizes",
        "//analysis:accesses",
        "//analysis:reduction",
        "//analysis/arith:analyzer",
        "//ir",
        "//ir:build",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:operation",
        "//ir:try",
        "//ir:visit",
        "//transforms/schedule",
        "//transforms/schedule:loop_primitives",
        "//transforms/schedule:loop_tree",
        "//transforms/schedule:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "default_rule",
    deps = [
        ":nest",
        ":sizes",
        ":vector_plan",
        "//analysis:accesses",
        "//ir",
        "//ir:build",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:function",
        "//ir:try",
        "//ir:visit",
        "//transforms/schedule",
        "//transforms/schedule:loop_primitives",
        "//transforms/schedule:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "gpu_rule",
    deps = [
        ":nest",
        "//analysis:accesses",
        "//ir",
        "//ir:gpu",
        "//ir:threads",
        "//ir:try",
        "//transforms/schedule",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "gpu_rule_test",
    deps = [
        ":autoschedule",
        ":gpu_rule",
        "//ir",
        "//ir:gpu",
        "//ir:threads",
        "//tests:support",
        "//transforms/schedule",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "nest",
    deps = [
        ":tuning",
        "//analysis:accesses",
        "//analysis:dependence",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir:build",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:operation",
        "//ir:stmt",
        "//ir:target",
        "//ir:threads",
        "//ir:try",
        "//ir:visit",
        "//transforms/schedule",
        "//transforms/schedule:attributes",
        "//transforms/schedule:loop_tree",
        "//transforms/schedule:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "untangle",
    deps = [
        ":contraction_roles",
        ":nest",
        "//analysis:accesses",
        "//ir",
        "//ir:expr",
        "//ir:stmt",
        "//ir:visit",
        "//transforms/schedule",
        "//transforms/schedule:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "tuning",
    srcs = [],
    visibility = ["//:transforms_users"],
)

tenon_cc_library(
    name = "sizes",
    srcs = [],
)

tenon_cc_library(
    name = "contraction_roles",
    deps = [
        ":blocking",
        ":nest",
        "//analysis:accesses",
        "//analysis:reduction",
        "//ir:build",
        "//ir:expr",
        "//ir:operation",
        "//ir:stmt",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "vector_plan",
    deps = [
        ":nest",
        ":sizes",
        "//analysis:accesses",
        "//analysis:reduction",
        "//ir:build",
        "//ir:equality",
        "//ir:expr",
        "//ir:operation",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "inlining_rule",
    deps = [
        ":contraction_roles",
        ":nest",
        ":tuning",
        "//analysis:accesses",
        "//ir:build",
        "//ir:equality",
        "//ir:expr",
        "//ir:operation",
        "//ir:stmt",
        "//ir:try",
        "//ir:visit",
        "//transforms/schedule",
        "//transforms/schedule:buffer_uses",
        "//transforms/schedule:loop_tree",
        "//transforms/schedule:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "fusion_rule",
    deps = [
        ":contraction_roles",
        ":nest",
        ":stage_group",
        "//analysis:accesses",
        "//analysis/arith:relax",
        "//ir:expr",
        "//ir:function",
        "//ir:target",
        "//ir:try",
        "//ir:visit",
        "//transforms/schedule",
        "//transforms/schedule:buffer_uses",
        "//transforms/schedule:loop_primitives",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "stage_group",
    deps = [
        ":contraction_roles",
        ":nest",
        ":sizes",
        "//analysis:accesses",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//ir:build",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:target",
        "//ir:visit",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
    ],
)
