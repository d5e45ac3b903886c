load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "blocked_rule",
    deps = [
        ":blocking",
        ":default_rule",
        ":epilogue_rule",
        "//analysis/dependence:accesses",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:dot_product",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//transforms/autoschedule/common:narrow_products",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:partial_sums",
        "//transforms/autoschedule/common:sizes",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "blocked_rule_test",
    deps = [
        ":blocked_rule",
        "//ir",
        "//tests:support",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:partial_sums",
        "//transforms/autoschedule/common:testing",
        "//transforms/schedule",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "blocking",
    deps = [
        "//analysis/cost:core",
        "//analysis/cost:trend",
        "//ir",
        "//ir:dot_product",
        "//support:try",
        "//transforms/autoschedule/common:contraction_roles",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:sizes",
        "//transforms/autoschedule/common:stage_group",
        "//transforms/autoschedule/common:tuning",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "blocking_test",
    deps = [
        ":blocking",
        "//tests:support",
        "//transforms/autoschedule/common:testing",
    ],
)

tenon_cc_library(
    name = "choice",
    deps = [
        "//analysis/cost:core",
        "//analysis/cost:cycles",
        "//analysis/cost:trend",
        "//analysis/dependence:constants",
        "//ir",
        "//support:diagnostic",
        "//transforms/autoschedule/common:nest",
        "//transforms/lower:lower_blocks",
        "//transforms/lower:lower_init",
        "//transforms/schedule",
        "//transforms/schedule:decision",
        "//transforms/schedule/common:loop_tree",
        "//transforms/vector:vectorize_remaining",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_test(
    name = "choice_test",
    deps = [
        ":choice",
        "//ir",
        "//support:diagnostic",
        "//tests:support",
        "//transforms/autoschedule/common:testing",
        "//transforms/schedule",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "contraction_rule",
    visibility = ["//transforms/autoschedule:__subpackages__"],
    deps = [
        ":blocking",
        ":default_rule",
        ":epilogue_rule",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir:dot_product",
        "//ir/semantics:entry_checks",
        "//support:lists",
        "//support:try",
        "//transforms/autoschedule/common:contraction_roles",
        "//transforms/autoschedule/common:narrow_products",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:sizes",
        "//transforms/schedule",
        "//transforms/schedule:decision",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "//transforms/schedule/primitives:loops",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "contraction_rule_test",
    deps = [
        ":blocking",
        ":contraction_rule",
        "//ir",
        "//tests:support",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:testing",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "cpu_schedule",
    visibility = ["//:transforms_users"],
    deps = [
        ":blocked_rule",
        ":blocking",
        ":choice",
        ":contraction_rule",
        ":default_rule",
        ":fusion_rule",
        ":lanes_rule",
        "//analysis/cost:core",
        "//analysis/cost:work",
        "//analysis/reductions:reduction",
        "//ir",
        "//ir:effects",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//transforms/autoschedule/common:contraction_roles",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:partial_sums",
        "//transforms/autoschedule/common:prepare_nests",
        "//transforms/autoschedule/common:quotient_rule",
        "//transforms/autoschedule/common:reshaping",
        "//transforms/normalize:shifts",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "cpu_schedule_test",
    deps = [
        ":cpu_schedule",
        "//ir",
        "//tests:support",
        "//transforms/autoschedule/common:testing",
        "//transforms/lower:lower_blocks",
        "//transforms/lower:lower_init",
        "//transforms/schedule",
        "//transforms/vector:vectorize_remaining",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "default_rule",
    visibility = ["//transforms/autoschedule:__subpackages__"],
    deps = [
        "//analysis/cost:core",
        "//analysis/cost:work",
        "//analysis/dependence:accesses",
        "//ir",
        "//ir/semantics:entry_checks",
        "//support:try",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:reshaping",
        "//transforms/autoschedule/common:sizes",
        "//transforms/autoschedule/common:vector_plan",
        "//transforms/schedule",
        "//transforms/schedule/common:buffer_uses",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:simple_block",
        "//transforms/schedule/primitives:loops",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "default_rule_test",
    deps = [
        ":default_rule",
        "//ir",
        "//tests:support",
        "//transforms/autoschedule/common:testing",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "epilogue_rule",
    deps = [
        ":default_rule",
        "//ir",
        "//support:diagnostic",
        "//support:try",
        "//transforms/autoschedule/common:nest",
        "//transforms/schedule",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "fusion_rule",
    visibility = ["//transforms/autoschedule:__subpackages__"],
    deps = [
        "//analysis/arith:relax",
        "//analysis/dependence:accesses",
        "//ir",
        "//support:try",
        "//transforms/autoschedule/common:contraction_roles",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:stage_group",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "fusion_rule_test",
    deps = [
        ":fusion_rule",
        "//tests:support",
        "//transforms/autoschedule/common:testing",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "lanes_rule",
    deps = [
        "//analysis/cost:core",
        "//analysis/cost:cycles",
        "//ir",
        "//support:diagnostic",
        "//support:try",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:reshaping",
        "//transforms/autoschedule/common:sizes",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/primitives:loops",
        "//transforms/vector:prepare_lanes",
        "//transforms/vector:strips",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
    ],
)
