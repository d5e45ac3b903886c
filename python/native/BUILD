load("//tools:cc.bzl", "tenon_cc_binary", "tenon_cc_library", "tenon_cc_test")

tenon_cc_binary(
    name = "_native.abi3.so",
    additional_linker_inputs = ["exports.lds"],
    linkopts = [
        "-Wl,--version-script,$(location exports.lds)",
    ],
    linkshared = True,
    visibility = ["//python:__pkg__"],
    deps = [":module"],
)

tenon_cc_library(
    name = "arguments",
    deps = [
        ":array",
        ":borrowed_array",
        ":errors",
        "//driver/arrays:prototype",
        "//ir",
        "//ir/semantics:argument",
        "//support:diagnostic",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/strings",
        "@dlpack",
        "@tenon_python//:nanobind",
    ],
)

tenon_cc_library(
    name = "array",
    deps = [
        ":borrowed_array",
        ":device",
        ":errors",
        ":gil",
        "//driver/arrays:strided",
        "//driver/data:resident_tensor",
        "//ir/semantics:entry_checks",
        "//support:try",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@dlpack",
        "@tenon_python//:nanobind",
    ],
)

tenon_cc_library(
    name = "borrowed_array",
    deps = [
        ":errors",
        "@com_google_absl//absl/container:flat_hash_map",
        "@dlpack",
        "@tenon_python//:nanobind",
    ],
)

tenon_cc_library(
    name = "compiler",
    deps = [
        ":device",
        ":errors",
        ":executable",
        ":function",
        ":gil",
        ":job",
        ":pool",
        "//codegen/llvm",
        "//codegen/llvm:cpu",
        "//codegen/spirv:validate",
        "//driver",
        "//driver:explain",
        "//driver:generate",
        "//driver:image",
        "//driver:lower",
        "//driver:size_values",
        "//driver/arrays:callable",
        "//driver/arrays:saved_kernel",
        "//ir:program",
        "//support:diagnostic",
        "//support:lists",
        "//support:try",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/container:flat_hash_set",
        "@tenon_python//:nanobind",
    ],
)

tenon_cc_library(
    name = "device",
    deps = [
        "//driver:device",
        "//ir",
        "//ir:gpu",
        "//runtime:abi",
        "//support:try",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "dispatcher",
    deps = [
        ":errors",
        ":executable",
        "@tenon_python//:nanobind",
    ],
)

tenon_cc_library(
    name = "errors",
    deps = [
        "//support:diagnostic",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@tenon_python//:nanobind",
    ],
)

tenon_cc_library(
    name = "executable",
    deps = [
        ":arguments",
        ":array",
        ":device",
        ":errors",
        ":gil",
        ":job",
        ":pool",
        "//driver:image",
        "//driver:profile",
        "//driver/arrays:callable",
        "//driver/arrays:saved_kernel",
        "//support:check",
        "//support:files",
        "//support:lists",
        "//support:try",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@dlpack",
        "@tenon_python//:nanobind",
    ],
)

tenon_cc_library(
    name = "function",
    deps = [
        ":array",
        ":errors",
        ":gil",
        ":job",
        "//driver",
        "//driver:constants",
        "//driver/data:resident_tensor",
        "//graph",
        "//graph:state",
        "//graph:types",
        "//graph/onnx",
        "//ir",
        "//ir/script:parser",
        "//ir/semantics:entry_checks",
        "//support:files",
        "//support:lists",
        "//support:try",
        "@tenon_python//:nanobind",
    ],
)

tenon_cc_library(
    name = "gil",
    deps = [
        ":job",
        "@com_google_absl//absl/cleanup",
        "@tenon_python//:nanobind",
    ],
)

tenon_cc_library(
    name = "job",
    deps = ["@com_google_absl//absl/cleanup"],
)

tenon_cc_test(
    name = "job_test",
    deps = [
        ":job",
        "//support:check",
    ],
)

tenon_cc_library(
    name = "module",
    hdrs = [],
    deps = [
        ":array",
        ":compiler",
        ":dispatcher",
        ":errors",
        ":executable",
        ":function",
        ":job",
        ":pool",
        "//codegen/llvm:fatal_errors",
        "//driver/cli:process",
        "//support:lists",
        "@tenon_python//:nanobind",
    ],
    alwayslink = True,
)

tenon_cc_library(
    name = "pool",
    deps = [
        "//runtime",
        "//runtime:abi",
    ],
)
