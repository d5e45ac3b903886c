load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "autoschedule",
    visibility = ["//:transforms_users"],
    deps = [
        "//ir",
        "//ir:gpu",
        "//transforms/autoschedule/common:tuning",
        "//transforms/autoschedule/cpu:cpu_schedule",
        "//transforms/autoschedule/gpu:gpu_schedule",
        "//transforms/schedule",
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
