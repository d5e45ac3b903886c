load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "model",
    visibility = ["//benchmarks:__pkg__"],
    deps = [
        "//ir",
        "//te",
        "//te/ops",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "model_test",
    deps = [
        ":model",
        "//driver",
        "//driver:constants",
        "//ir",
        "//tests:backends",
        "//tests:support",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)
