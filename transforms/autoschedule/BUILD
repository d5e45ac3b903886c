load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "autoschedule",
    visibility = ["//:transforms_users"],
    deps = [
        "//analysis/cost:work",
        "//ir",
        "//ir:gpu",
        "//transforms/autoschedule/common:nest",
        "//transforms/autoschedule/common:prepare_nests",
        "//transforms/autoschedule/common:quotient_rule",
        "//transforms/autoschedule/common:tuning",
        "//transforms/autoschedule/cpu:contraction_rule",
        "//transforms/autoschedule/cpu:default_rule",
        "//transforms/autoschedule/cpu:fusion_rule",
        "//transforms/autoschedule/gpu:gpu_schedule",
        "//transforms/schedule",
        "//transforms/schedule/common:loop_tree",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_test(
    name = "autoschedule_test",
    deps = [
        ":autoschedule",
        "//ir",
        "//tests:support",
        "//transforms/autoschedule/common:testing",
        "//transforms/schedule:decision",
    ],
)
