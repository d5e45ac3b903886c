load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

tenon_cc_library(
    name = "vulkan",
    srcs = [],
    hdrs = [
        "context.h",
        "device.h",
        "result.h",
        "stream.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":context",
        ":device",
        ":result",
        ":stream",
        "//runtime:abi",
    ],
)

tenon_cc_library(
    name = "allocator",
    deps = [
        ":api",
        ":result",
        "@vulkan_headers",
        "@vulkan_memory_allocator",
    ],
)

tenon_cc_library(
    name = "api",
    deps = [
        ":result",
        "@vulkan_headers",
    ],
)

tenon_cc_library(
    name = "batch",
    deps = [
        ":allocator",
        ":api",
        ":device_state",
        ":hazards",
        ":pipelines",
        ":recording",
        ":result",
        "//runtime:abi",
        "@vulkan_headers",
    ],
)

tenon_cc_library(
    name = "context",
    deps = [
        ":device",
        ":result",
        ":stream",
        "//runtime:abi",
    ],
)

tenon_cc_library(
    name = "device",
    visibility = ["//:runtime_users"],
    deps = [
        ":allocator",
        ":api",
        ":device_state",
        ":instance",
        ":physical_device",
        ":result",
        "@vulkan_headers",
    ],
)

tenon_cc_library(
    name = "device_state",
    srcs = [],
    deps = [
        ":allocator",
        ":api",
        ":instance",
        ":physical_device",
        ":pipelines",
        "@vulkan_headers",
    ],
)

tenon_cc_test(
    name = "device_test",
    deps = [
        ":context",
        ":device",
        ":result",
        "//driver:software_device",
        "//ir:gpu",
        "//runtime:abi",
        "//tests:support",
        "//tests:validation",
    ],
)

tenon_cc_library(
    name = "hazards",
    deps = ["//runtime:abi"],
)

tenon_cc_test(
    name = "hazards_test",
    deps = [
        ":hazards",
        "//runtime:abi",
    ],
)

tenon_cc_library(
    name = "instance",
    linkopts = ["-ldl"],
    deps = [
        ":api",
        ":result",
        "@vulkan_headers",
    ],
)

tenon_cc_library(
    name = "physical_device",
    deps = [
        ":api",
        ":result",
        "@vulkan_headers",
    ],
)

tenon_cc_library(
    name = "pipelines",
    deps = [
        ":api",
        ":physical_device",
        ":result",
        "//runtime:abi",
        "@vulkan_headers",
    ],
)

tenon_cc_library(
    name = "recording",
    deps = [
        ":api",
        ":device_state",
        ":pipelines",
        ":result",
        "//runtime:abi",
        "@vulkan_headers",
    ],
)

tenon_cc_library(
    name = "result",
    srcs = [],
    visibility = ["//:runtime_users"],
)

tenon_cc_library(
    name = "stream",
    visibility = ["//:runtime_users"],
    deps = [
        ":allocator",
        ":api",
        ":batch",
        ":constants",
        ":device",
        ":device_state",
        ":hazards",
        ":pipelines",
        ":result",
        "//runtime:abi",
        "@vulkan_headers",
    ],
)

tenon_cc_test(
    name = "stream_test",
    deps = [
        ":device",
        ":result",
        ":stream",
        "//codegen/spirv",
        "//driver",
        "//ir:gpu",
        "//runtime:abi",
        "//tests:support",
        "//tests:validation",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/strings",
        "@vulkan_headers",
    ],
)

tenon_cc_library(
    name = "constants",
)

tenon_cc_test(
    name = "constants_test",
    deps = [":constants"],
)
