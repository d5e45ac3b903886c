load("//tools:cc.bzl", "tenon_cc_binary", "tenon_cc_library", "tenon_cc_test")
load("//tools:software_vulkan.bzl", "SOFTWARE_VULKAN_ENV")

exports_files(
    ["local_main.cc"],
    visibility = ["//:__pkg__"],
)

tenon_cc_library(
    name = "bench_report",
    deps = [
        "//analysis/cost:operations",
        "//driver:call",
        "//driver:lower",
        "//driver:profile",
        "//driver/data:tensor",
        "//ir",
        "//ir/semantics:argument",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_library(
    name = "commands",
    visibility = ["//:driver_users"],
    deps = [
        ":model_file",
        ":options",
        ":overwrites",
        ":progress",
        ":run_command",
        ":source",
        ":targets",
        ":tune_command",
        "//analysis:verify_memory",
        "//analysis/verify:host_support",
        "//codegen/llvm",
        "//codegen/llvm:cpu",
        "//codegen/spirv:validate",
        "//driver",
        "//driver:explain",
        "//driver:generate",
        "//driver:lower",
        "//driver:lower_program",
        "//driver/aot:c_header",
        "//driver/aot:link",
        "//ir",
        "//ir:attributes",
        "//ir:program",
        "//ir/script:printer",
        "//ir/semantics:entry_checks",
        "//support:diagnostic",
        "//support:files",
        "//support:try",
        "//transforms/program:host",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_test(
    name = "commands_test",
    size = "medium",
    env = {"CC": "$(CC)"} | SOFTWARE_VULKAN_ENV,
    toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    deps = [
        ":commands",
        "//driver:software_device",
        "//driver/aot:embedded",
        "//graph/onnx:model_text",
        "//support:files",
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
    name = "model_file",
    deps = [
        ":options",
        ":overwrites",
        ":values",
        "//driver:call",
        "//driver:lower",
        "//driver/data:tensor",
        "//graph",
        "//graph:summary",
        "//graph:types",
        "//graph/onnx",
        "//ir",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "options",
    deps = [
        "//driver:lower",
        "//ir",
        "//ir/script:parser",
        "//support:diagnostic",
        "//support:try",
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
    deps = [
        ":options",
        "//driver/aot:c_header",
        "//ir",
        "//ir:gpu",
        "//support:files",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "overwrites_test",
    deps = [
        ":options",
        ":overwrites",
        "//driver/aot:c_header",
        "//support:files",
        "//tests:support",
        "@com_google_absl//absl/strings",
    ],
)

# The command as it ships, with no path of the machine that built it.
tenon_cc_binary(
    name = "portable",
    srcs = ["main.cc"],
    # Where //driver/rules:compiler puts its libraries.
    linkopts = ["-Wl,-rpath,$$ORIGIN/../lib/tenon"],
    visibility = ["//driver/rules:__pkg__"],
    deps = [":process"],
)

tenon_cc_library(
    name = "process",
    visibility = ["//:driver_users"],
    deps = [
        ":commands",
        ":crash_guard",
    ],
)

tenon_cc_library(
    name = "progress",
    deps = [
        "//driver:lower",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_test(
    name = "progress_test",
    deps = [
        ":progress",
        "//driver:lower",
    ],
)

tenon_cc_library(
    name = "run_command",
    deps = [
        ":bench_report",
        ":crash_guard",
        ":options",
        ":progress",
        ":targets",
        ":values",
        "//analysis/verify:host_support",
        "//codegen/llvm:cpu",
        "//driver",
        "//driver:call",
        "//driver:constants",
        "//driver:device",
        "//driver:lower",
        "//driver:profile",
        "//driver:verify",
        "//driver/data:npy",
        "//driver/data:resident_tensor",
        "//driver/data:tensor",
        "//ir",
        "//ir/interpreter",
        "//ir/interpreter:rounding_error",
        "//ir/semantics:argument",
        "//ir/semantics:c_functions",
        "//ir/semantics:entry_checks",
        "//runtime",
        "//runtime:abi",
        "//support:diagnostic",
        "//support:files",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "source",
    deps = [
        ":model_file",
        ":options",
        ":values",
        "//driver",
        "//driver:call",
        "//driver:constants",
        "//driver:lower",
        "//driver:size_values",
        "//driver/data:tensor",
        "//ir",
        "//ir/script:parser",
        "//support:files",
        "//support:try",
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
        "//driver:lower",
        "//ir",
        "//ir:gpu",
        "//ir/script:parser",
        "//runtime",
        "//runtime:abi",
        "//runtime/vulkan",
        "//runtime/vulkan:device",
        "//runtime/vulkan:result",
        "//support:diagnostic",
        "//support:files",
        "//support:try",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "tune_command",
    deps = [
        ":crash_guard",
        ":options",
        ":progress",
        ":targets",
        "//driver:call",
        "//driver:tune",
        "//ir",
        "//support:files",
        "//support:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_library(
    name = "values",
    deps = [
        ":options",
        "//driver:call",
        "//driver/data:npy",
        "//driver/data:tensor",
        "//ir",
        "//support:files",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)
