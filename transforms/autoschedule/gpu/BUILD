load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "gpu_config",
    srcs = [],
    deps = [
        "//ir:gpu",
        "//ir:threads",
        "//transforms/autoschedule/common:tuning",
    ],
)

tenon_cc_library(
    name = "gpu_contraction_rule",
    deps = [
        ":gpu_config",
        ":gpu_tile",
        ":staging",
        ":workgroup",
        "//analysis/reductions:reduction",
        "//support:try",
        "//transforms/autoschedule/common:contraction_roles",
        "//transforms/autoschedule/common:narrow_products",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:sizes",
        "//transforms/schedule:decision",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "gpu_fusion_rule",
    deps = [
        ":gpu_config",
        ":gpu_contraction_rule",
        ":gpu_rule",
        ":gpu_tile",
        ":workgroup",
        "//support:lists",
        "//support:try",
        "//transforms/autoschedule/common:contraction_roles",
        "//transforms/autoschedule/common:stage_group",
        "//transforms/autoschedule/common:vector_plan",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "gpu_rule",
    deps = [
        ":gpu_config",
        ":gpu_tile",
        ":workgroup",
        "//support:try",
        "//transforms/autoschedule/common:contraction_roles",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:sizes",
        "//transforms/autoschedule/common:vector_plan",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "gpu_rule_test",
    deps = [
        ":gpu_rule",
        "//ir",
        "//ir:gpu",
        "//ir:threads",
        "//tests:support",
        "//transforms/autoschedule",
        "//transforms/autoschedule/common:testing",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "gpu_schedule",
    visibility = ["//transforms/autoschedule:__subpackages__"],
    deps = [
        ":gpu_blocked_rule",
        ":gpu_config",
        ":gpu_contraction_rule",
        ":gpu_fusion_rule",
        ":gpu_rule",
        ":short_rows_rule",
        "//analysis:verify_memory",
        "//analysis/cost:work",
        "//support:try",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:partial_sums",
        "//transforms/autoschedule/common:prepare_nests",
        "//transforms/gpu:offload",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_test(
    name = "gpu_schedule_test",
    deps = [
        ":gpu_config",
        ":gpu_schedule",
        "//ir",
        "//ir:gpu",
        "//ir:threads",
        "//tests:support",
        "//transforms/autoschedule/common:testing",
        "//transforms/program:outline",
        "//transforms/schedule",
        "//transforms/schedule:decision",
        "//transforms/schedule/common:buffer_uses",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "gpu_tile",
    deps = [
        ":gpu_config",
        ":workgroup",
        "//ir:gpu",
        "//transforms/autoschedule/common:contraction_roles",
        "//transforms/autoschedule/common:sizes",
    ],
)

tenon_cc_test(
    name = "gpu_tile_test",
    deps = [
        ":gpu_config",
        ":gpu_tile",
        "//ir",
        "//ir:gpu",
        "//transforms/autoschedule/common:contraction_roles",
    ],
)

tenon_cc_library(
    name = "workgroup",
    deps = [
        ":gpu_config",
        "//analysis/dependence:accesses",
        "//ir",
        "//support:try",
        "//transforms/autoschedule/common:nest",
        "//transforms/schedule/common:loop_tree",
        "//transforms/schedule/common:scopes",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "staging",
    deps = [
        ":gpu_config",
        ":gpu_rule",
        ":gpu_tile",
        ":workgroup",
        "//ir",
        "//support:lists",
        "//support:try",
        "//transforms/autoschedule/common:narrow_products",
        "//transforms/autoschedule/common:nest",
        "//transforms/schedule",
        "//transforms/schedule/common:simple_block",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "gpu_blocked_rule",
    deps = [
        ":gpu_config",
        ":gpu_tile",
        ":staging",
        ":workgroup",
        "//support:lists",
        "//support:try",
        "//transforms/autoschedule/common:narrow_products",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:partial_sums",
        "//transforms/autoschedule/common:sizes",
        "//transforms/schedule",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "short_rows_rule",
    deps = [
        ":gpu_config",
        ":gpu_rule",
        "//support:try",
        "//transforms/autoschedule/common:contraction_roles",
        "//transforms/autoschedule/common:nest",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)
