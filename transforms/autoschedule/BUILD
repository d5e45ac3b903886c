load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "autoschedule",
    visibility = ["//:transforms_users"],
    deps = [
        ":contraction_rule",
        ":default_rule",
        ":fusion_rule",
        ":gpu_schedule",
        ":in_parts",
        ":nest",
        ":tuning",
        "//analysis:work",
        "//ir:expr",
        "//ir:function",
        "//ir:gpu",
        "//ir:stmt",
        "//ir:target",
        "//ir:visit",
        "//transforms/schedule",
        "//transforms/schedule:loop_tree",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "autoschedule_test",
    deps = [
        ":autoschedule",
        "//ir:function",
        "//ir:stmt",
        "//ir:visit",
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
        "//ir:dot_product",
        "//ir:target",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_test(
    name = "blocking_test",
    deps = [":blocking"],
)

tenon_cc_test(
    name = "contraction_roles_test",
    deps = [
        ":contraction_roles",
        ":testing",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "contraction_rule",
    deps = [
        ":blocking",
        ":contraction_roles",
        ":default_rule",
        ":narrow_products",
        ":nest",
        ":sizes",
        "//analysis:accesses",
        "//ir:build",
        "//ir:dot_product",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:stmt",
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
        "//analysis:work",
        "//ir:build",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:function",
        "//ir:try",
        "//ir:visit",
        "//transforms:memory_hints",
        "//transforms/schedule",
        "//transforms/schedule:loop_primitives",
        "//transforms/schedule:loop_tree",
        "//transforms/schedule:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "fusion_rule_test",
    deps = [
        ":fusion_rule",
        ":testing",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "gpu_contraction_rule",
    deps = [
        ":contraction_roles",
        ":gpu_setting",
        ":gpu_tile",
        ":narrow_products",
        ":nest",
        ":sizes",
        ":workgroup",
        "//analysis:reduction",
        "//ir:build",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "gpu_fusion_rule",
    deps = [
        ":contraction_roles",
        ":gpu_contraction_rule",
        ":gpu_rule",
        ":gpu_setting",
        ":stage_group",
        ":vector_plan",
        ":workgroup",
        "//ir:try",
        "//transforms/schedule",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "gpu_rule",
    deps = [
        ":contraction_roles",
        ":gpu_setting",
        ":nest",
        ":sizes",
        ":vector_plan",
        ":workgroup",
        "//ir:try",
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
    name = "gpu_schedule",
    deps = [
        ":gpu_contraction_rule",
        ":gpu_fusion_rule",
        ":gpu_rule",
        ":gpu_setting",
        ":in_parts",
        ":nest",
        "//analysis:verify_memory",
        "//analysis:work",
        "//ir:try",
        "//transforms/gpu:offload",
        "//transforms/schedule",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_test(
    name = "gpu_schedule_test",
    deps = [
        ":gpu_schedule",
        ":gpu_setting",
        "//ir:function",
        "//ir:gpu",
        "//ir:threads",
        "//tests:support",
        "//transforms/schedule",
        "//transforms/schedule:parts",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "gpu_setting",
    srcs = [],
    deps = [
        ":tuning",
        "//ir:gpu",
        "//ir:threads",
    ],
)

tenon_cc_library(
    name = "gpu_tile",
    deps = [
        ":blocking",
        ":gpu_setting",
        ":sizes",
        ":workgroup",
        "//ir:gpu",
    ],
)

tenon_cc_test(
    name = "gpu_tile_test",
    deps = [
        ":blocking",
        ":gpu_setting",
        ":gpu_tile",
        "//ir:data_type",
        "//ir:gpu",
    ],
)

tenon_cc_test(
    name = "inlining_rule_test",
    deps = [
        ":inlining_rule",
        ":testing",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "narrow_products",
    deps = [
        ":nest",
        "//analysis:accesses",
        "//analysis:reduction",
        "//ir:build",
        "//ir:dot_product",
        "//ir:effects",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "narrow_products_test",
    deps = [
        ":narrow_products",
        ":testing",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "nest",
    deps = [
        ":tuning",
        "//analysis:accesses",
        "//analysis:constants",
        "//analysis:dependence",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//analysis/arith:simplifier",
        "//ir:build",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:operation",
        "//ir:rewrite",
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
    name = "seams",
    deps = [
        ":nest",
        "//ir:effects",
        "//ir:function",
        "//transforms/schedule:parts",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

tenon_cc_test(
    name = "seams_test",
    deps = [
        ":seams",
        "//tests:support",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_test(
    name = "stage_group_test",
    deps = [
        ":stage_group",
        ":testing",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "testing",
    testonly = True,
    srcs = [],
    deps = [
        ":nest",
        "//tests:support",
        "//transforms/schedule:parts",
        "@com_google_absl//absl/algorithm:container",
    ],
)

tenon_cc_library(
    name = "untangle",
    deps = [
        ":contraction_roles",
        ":nest",
        "//analysis:accesses",
        "//analysis:reduction",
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
        "//analysis:work",
        "//ir:build",
        "//ir:equality",
        "//ir:expr",
        "//ir:operation",
        "//ir:visit",
        "//transforms:memory_hints",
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
        "//analysis:work",
        "//analysis/arith:analyzer",
        "//ir:build",
        "//ir:effects",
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
        "//ir:operation",
        "//ir:rewrite",
        "//ir:stmt",
        "//ir:target",
        "//ir:try",
        "//ir:visit",
        "//transforms/schedule:buffer_uses",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "vector_plan_test",
    deps = [
        ":testing",
        ":vector_plan",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "workgroup",
    deps = [
        ":gpu_setting",
        ":nest",
        "//analysis:accesses",
        "//ir:try",
        "//transforms/schedule:scopes",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "in_parts",
    deps = [
        ":inlining_rule",
        ":nest",
        ":seams",
        ":tuning",
        ":untangle",
        "//ir:expr",
        "//transforms/schedule",
        "@com_google_absl//absl/functional:function_ref",
    ],
)

tenon_cc_test(
    name = "nest_test",
    deps = [
        ":nest",
        "//tests:support",
        "//transforms/schedule",
    ],
)
