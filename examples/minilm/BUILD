load("//tools:cc.bzl", "tenon_cc_binary", "tenon_cc_library", "tenon_cc_test")
load("//tools:software_vulkan.bzl", "SOFTWARE_VULKAN_ENV")

tenon_cc_binary(
    name = "minilm",
    srcs = ["main.cc"],
    env = SOFTWARE_VULKAN_ENV,
    deps = [
        ":checkpoint",
        ":encoder",
        ":machine",
        "//driver:profile",
        "//runtime:abi",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "checkpoint",
    deps = [
        ":model",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
        "@nlohmann_json//:json",
    ],
)

tenon_cc_library(
    name = "encoder",
    deps = [
        ":checkpoint",
        ":model",
        "//driver",
        "//driver:constants",
        "//ir",
        "//runtime:abi",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@dlpack",
    ],
)

tenon_cc_test(
    name = "encoder_test",
    env = SOFTWARE_VULKAN_ENV,
    deps = [
        ":checkpoint",
        ":encoder",
        ":machine",
        ":model",
        "//ir",
        "//tests:support",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@nlohmann_json//:json",
    ],
)

tenon_cc_library(
    name = "machine",
    deps = [
        "//driver",
        "//ir:gpu",
        "//runtime",
        "//runtime:abi",
        "//runtime/vulkan",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "model",
    deps = [
        "//ir",
        "//te",
        "//te/ops",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)
