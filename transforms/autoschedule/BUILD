load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "autoschedule",
    visibility = ["//:transforms_users"],
    deps = [
        ":contraction_rule",
        ":default_rule",
        ":gpu_rule",
        ":nest",
        ":untangle",
        "//analysis:verify_memory",
        "//analysis:work",
        "//ir",
        "//ir:gpu",
        "//ir:threads",
        "//transforms/gpu:offload",
        "//transforms/schedule",
        "//transforms/schedule:attributes",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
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
        "//ir",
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
        ":nest",
        "//analysis:accesses",
        "//ir",
        "//ir:entry_checks",
        "//ir:try",
        "//transforms/schedule",
        "//transforms/schedule:loop_primitives",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "default_rule",
    deps = [
        ":nest",
        "//analysis:accesses",
        "//analysis:reduction",
        "//ir",
        "//ir:try",
        "//transforms/schedule",
        "//transforms/schedule:loop_primitives",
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
        "//analysis:accesses",
        "//analysis:dependence",
        "//analysis/arith:affine_form",
        "//analysis/arith:analyzer",
        "//analysis/arith:interval",
        "//ir",
        "//ir:entry_checks",
        "//ir:try",
        "//transforms/schedule",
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
        ":contraction_rule",
        ":nest",
        "//analysis:accesses",
        "//ir",
        "//transforms/schedule",
        "//transforms/schedule:loop_tree",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
    ],
)
