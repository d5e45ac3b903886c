load("//tools:cc.bzl", "tenon_cc_binary", "tenon_cc_library")

filegroup(
    name = "kernels",
    srcs = glob(["kernels/*.tir"]),
    visibility = [
        ":__subpackages__",
        "//tests:__subpackages__",
    ],
)

# Manual, so that a run of the tests does not wait for it.

tenon_cc_binary(
    name = "benchmarks",
    srcs = ["benchmarks.cc"],
    data = [
        ":kernels",
        "//:examples/matmul_tiled.tir",
    ],
    tags = ["manual"],
    deps = [
        ":depth",
        ":timing",
        ":vulkan",
        "//driver",
        "//driver:call",
        "//driver:lower",
        "//driver:read_script",
        "//ir",
        "//ir/script:parser",
        "//ir/semantics:argument",
        "//runtime",
        "//runtime:abi",
        "//support:files",
        "//te",
        "//te/ops",
        "//tests:large_scripts",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/strings",
        "@com_google_benchmark//:benchmark",
    ],
)

tenon_cc_library(
    name = "depth",
    deps = [
        ":timing",
        "//driver",
        "//driver:lower",
        "//driver:read_script",
        "//examples/minilm:model",
        "//graph",
        "//graph:types",
        "//graph/onnx",
        "//ir",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
        "@com_google_benchmark//:benchmark",
    ],
)

tenon_cc_library(
    name = "timing",
    srcs = [],
    visibility = [":__subpackages__"],
    deps = [
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "vulkan",
    deps = [
        ":timing",
        "//codegen/llvm:cpu",
        "//codegen/spirv",
        "//codegen/spirv:validate",
        "//driver",
        "//driver:call",
        "//driver:device",
        "//driver:lower",
        "//driver:read_script",
        "//driver:software_device",
        "//driver/data:resident_tensor",
        "//ir",
        "//ir:gpu",
        "//ir/script:parser",
        "//runtime:abi",
        "//runtime/vulkan",
        "//support:files",
        "//transforms/gpu:split_host_device",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_benchmark//:benchmark",
    ],
)
