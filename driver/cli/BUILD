load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")

exports_files(
    ["main.cc"],
    visibility = ["//:__pkg__"],
)

tenon_cc_library(
    name = "commands",
    visibility = ["//:driver_users"],
    deps = [
        ":options",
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
    env = {"CC": "$(CC)"},
    toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    deps = [
        ":commands",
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
        "//ir:entry_checks",
        "//ir:try",
        "//ir/interpreter",
        "//runtime",
        "//runtime:abi",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:flat_hash_set",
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
        "//ir",
        "//ir:gpu",
        "//ir:try",
        "//ir/script:parser",
        "//runtime",
        "//runtime:abi",
        "//runtime/vulkan",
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
