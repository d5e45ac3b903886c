load("//driver/rules:relocatable.bzl", "relocatable_program")
load("//tools:cc.bzl", "tenon_cc_binary", "tenon_cc_library")
load("//tools:software_vulkan.bzl", "SOFTWARE_VULKAN_ENV")
load(":bundle.bzl", "gpu_bundle")

package(default_testonly = True)

gpu_bundle(
    name = "nvidia",
    profile = "nvidia",
    sizes = "large",
    tags = ["manual"],
)

gpu_bundle(
    name = "portable",
    profile = "portable",
    sizes = "small",
)

# buildifier: disable=native-sh-test
sh_test(
    name = "bundle_test",
    size = "medium",
    srcs = ["bundle_test.sh"],
    args = ["$(rootpath :portable)"],
    data = [":portable"],
    env = SOFTWARE_VULKAN_ENV,
)

tenon_cc_library(
    name = "bundled",
    srcs = [],
)

relocatable_program(
    name = "generator",
    binary = ":generate",
    program = "generate",
)

tenon_cc_binary(
    name = "generate",
    srcs = ["generate.cc"],
    linkopts = ["-Wl,-rpath,$$ORIGIN/../lib/tenon"],
    deps = [
        ":models",
        ":weightless",
        "//codegen/llvm:cpu",
        "//driver",
        "//driver:generate",
        "//graph/onnx",
        "//graph/onnx:model_text",
        "//ir",
        "//ir:gpu",
        "//ir:program",
        "//ir/script:printer",
        "//support:files",
        "//support:try",
        "//tests:conformance_cases",
        "//tests:kernel_cases",
        "//tests:support",
        "//transforms/autoschedule",
        "//transforms/autoschedule/common:tuning",
        "//transforms/schedule",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "run",
    hdrs = [],
    deps = [
        ":bundled",
        "//benchmarks:timing",
        "//driver:call",
        "//driver:device",
        "//driver:kernel",
        "//driver:read_script",
        "//driver:verify",
        "//driver/data:resident_tensor",
        "//driver/data:tensor",
        "//ir",
        "//runtime",
        "//support:try",
        "//tests:conformance_cases",
        "//tests:support",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
    alwayslink = True,
)

tenon_cc_library(
    name = "models",
    deps = [
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_library(
    name = "weightless",
    deps = [
        "//driver:call",
        "//driver:constants",
        "//driver:fold_constants",
        "//driver:generate",
        "//driver:lower",
        "//ir",
        "//ir:program",
        "//ir/semantics:argument",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@dlpack",
    ],
)
