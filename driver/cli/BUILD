load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")
load("//tools:software_vulkan.bzl", "SOFTWARE_VULKAN_ENV")

exports_files(
    ["main.cc"],
    visibility = ["//:__pkg__"],
)

tenon_cc_library(
    name = "commands",
    visibility = ["//:driver_users"],
    deps = [
        ":options",
        ":overwrites",
        ":run_command",
        ":targets",
        ":tune_command",
        "//analysis:host_support",
        "//analysis:verify_memory",
        "//codegen/llvm",
        "//codegen/llvm:cpu",
        "//codegen/spirv:validate",
        "//driver",
        "//driver:c_header",
        "//driver:files",
        "//driver:link",
        "//driver:lower",
        "//driver:read_script",
        "//ir",
        "//ir:entry_checks",
        "//ir:function",
        "//ir:span",
        "//ir:try",
        "//ir/script:parser",
        "//ir/script:printer",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "commands_test",
    size = "medium",
    env = {"CC": "$(CC)"} | SOFTWARE_VULKAN_ENV,
    toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    deps = [
        ":commands",
        "//driver:embedded",
        "//driver:files",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "crash_guard",
    visibility = ["//:driver_users"],
    deps = ["//ir"],
)

tenon_cc_library(
    name = "options",
    deps = [
        "//driver:lower",
        "//ir",
        "//ir:span",
        "//ir:try",
        "//ir/script:parser",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_test(
    name = "options_test",
    deps = [
        ":options",
        "//ir/script:parser",
        "//tests:support",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "overwrites",
    visibility = ["//:driver_users"],
    deps = [
        ":options",
        "//driver:c_header",
        "//driver:files",
        "//ir:gpu",
        "//ir:span",
        "//ir:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "run_command",
    deps = [
        ":bench_report",
        ":crash_guard",
        ":options",
        ":targets",
        "//analysis:host_support",
        "//codegen/llvm:cpu",
        "//driver",
        "//driver:call",
        "//driver:device",
        "//driver:files",
        "//driver:lower",
        "//driver:npy",
        "//driver:profile",
        "//driver:tensor",
        "//driver:verify",
        "//ir",
        "//ir:argument",
        "//ir:c_functions",
        "//ir:data_type",
        "//ir:entry_checks",
        "//ir:expr",
        "//ir:function",
        "//ir:scalar",
        "//ir:span",
        "//ir:try",
        "//ir/interpreter",
        "//ir/interpreter:rounding_error",
        "//runtime",
        "//runtime:abi",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "targets",
    deps = [
        ":options",
        "//codegen/llvm:cpu",
        "//driver:device",
        "//driver:files",
        "//driver:lower",
        "//driver:software_device",
        "//ir",
        "//ir:gpu",
        "//ir:span",
        "//ir:target",
        "//ir:try",
        "//ir/script:parser",
        "//runtime",
        "//runtime:abi",
        "//runtime/vulkan",
        "//runtime/vulkan:device",
        "//runtime/vulkan:result",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "tune_command",
    deps = [
        ":crash_guard",
        ":options",
        ":run_command",
        ":targets",
        "//driver:call",
        "//driver:files",
        "//driver:tune",
        "//ir:function",
        "//ir:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_library(
    name = "bench_report",
    deps = [
        "//analysis:operations",
        "//driver:call",
        "//driver:lower",
        "//driver:profile",
        "//driver:tensor",
        "//ir:argument",
        "//ir:build",
        "//ir:expr",
        "//ir:function",
        "//ir:rewrite",
        "//ir:scalar",
        "//ir:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)
