load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "contraction_roles",
    visibility = ["//transforms/autoschedule:__subpackages__"],
    deps = [
        ":nest",
        "//analysis/dependence:accesses",
        "//analysis/reductions:reduction",
        "//ir",
        "//support:try",
        "//transforms/schedule",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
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
    name = "inlining_rule",
    deps = [
        ":contraction_roles",
        ":nest",
        ":tuning",
        "//analysis/arith:analyzer",
        "//analysis/cost:work",
        "//analysis/dependence:accesses",
        "//ir",
        "//support:try",
        "//transforms/schedule",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings:str_format",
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
    visibility = ["//transforms/autoschedule:__subpackages__"],
    deps = [
        ":nest",
        "//analysis/dependence:accesses",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:dot_product",
        "//ir:effects",
        "@com_google_absl//absl/algorithm:container",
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
    visibility = ["//:transforms_users"],
    deps = [
        ":tuning",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//analysis/arith:relax",
        "//analysis/arith:simplifier",
        "//analysis/cost:core",
        "//analysis/cost:trend",
        "//analysis/dependence",
        "//analysis/dependence:accesses",
        "//analysis/dependence:constants",
        "//ir",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//transforms/lower:partition_loops",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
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

tenon_cc_library(
    name = "partial_sums",
    visibility = ["//:transforms_users"],
    deps = [
        ":nest",
        "//analysis/dependence:accesses",
        "//analysis/reductions:reduction",
        "//ir",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//transforms/schedule",
        "//transforms/schedule/common:buffer_uses",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "partial_sums_test",
    deps = [
        ":nest",
        ":partial_sums",
        ":testing",
        "//tests:support",
        "//transforms/schedule",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "prepare_nests",
    visibility = ["//:transforms_users"],
    deps = [
        ":inlining_rule",
        ":nest",
        ":tuning",
        ":untangle",
        "//ir",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "quotient_rule",
    visibility = ["//:transforms_users"],
    deps = [
        ":nest",
        "//analysis/dependence:accesses",
        "//ir",
        "//support:try",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_test(
    name = "quotient_rule_test",
    deps = [
        ":contraction_roles",
        ":quotient_rule",
        ":testing",
        "//ir",
        "//tests:support",
        "//transforms/schedule",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "reshaping",
    visibility = ["//:transforms_users"],
    deps = [
        ":nest",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//analysis/dependence:accesses",
        "//ir",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//transforms/normalize:shifts",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/primitives:loops",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "reshaping_test",
    deps = [
        ":reshaping",
        ":testing",
        "//ir",
        "//tests:schedule_fixture",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "sizes",
    srcs = [],
    visibility = ["//transforms/autoschedule:__subpackages__"],
)

tenon_cc_library(
    name = "stage_group",
    visibility = ["//transforms/autoschedule:__subpackages__"],
    deps = [
        ":contraction_roles",
        ":nest",
        ":sizes",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//analysis/dependence:accesses",
        "//ir",
        "//support:lists",
        "//support:try",
        "//transforms/schedule/common:buffer_uses",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "stage_group_test",
    deps = [
        ":stage_group",
        ":testing",
        "//support:try",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "testing",
    testonly = True,
    srcs = [],
    visibility = ["//transforms/autoschedule:__subpackages__"],
    deps = [
        ":nest",
        "//tests:support",
        "//transforms/program:outline",
        "//transforms/schedule:decision",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "tuning",
    srcs = [],
    visibility = ["//:transforms_users"],
)

tenon_cc_library(
    name = "untangle",
    deps = [
        ":contraction_roles",
        ":nest",
        ":reshaping",
        "//analysis/dependence:accesses",
        "//analysis/reductions:reduction",
        "//ir",
        "//support:lists",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "vector_plan",
    visibility = ["//transforms/autoschedule:__subpackages__"],
    deps = [
        ":nest",
        ":sizes",
        "//analysis/cost:core",
        "//analysis/cost:cycles",
        "//analysis/cost:work",
        "//analysis/dependence:accesses",
        "//analysis/reductions:reduction",
        "//ir",
        "//support:lists",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "vector_plan_test",
    deps = [
        ":testing",
        ":vector_plan",
        "//tests:support",
    ],
)
