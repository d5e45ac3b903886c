load("@tenon_software_vulkan//:prefix.bzl", "PREFIX")
load("//tools:cc.bzl", "tenon_cc_library", "tenon_cc_test")
load("//tools:dependency_list.bzl", "dependency_list")

test_suite(
    name = "conformance",
    tests = [
        ":conformance_test",
        ":kernels_test",
        ":schedules_test",
        ":scripts_test",
        ":threads_test",
    ],
)

dependency_list(
    name = "example_dependencies",
    testonly = True,
    target = "//examples/vulkan:saxpy",
)

dependency_list(
    name = "spirv_dependencies",
    target = "//codegen/spirv",
)

dependency_list(
    name = "vulkan_dependencies",
    target = "//runtime/vulkan",
)

tenon_cc_test(
    name = "abi_test",
    deps = [
        ":support",
        "//driver",
        "//driver:lower",
        "//ir",
        "//ir/interpreter",
        "//ir/semantics:argument",
        "//runtime:abi",
        "@com_google_absl//absl/strings",
        "@dlpack",
    ],
)

tenon_cc_library(
    name = "accuracy",
    testonly = True,
    visibility = ["//ir/maths:__pkg__"],
    deps = [
        ":support",
        "//ir",
        "//ir/semantics:argument",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
        "@com_google_googletest//:gtest",
    ],
)

tenon_cc_library(
    name = "backends",
    testonly = True,
    visibility = ["//:tests_users"],
    deps = [
        ":support",
        ":validation",
        "//codegen/llvm:cpu",
        "//driver",
        "//driver:call",
        "//driver:device",
        "//driver:lower",
        "//driver:verify",
        "//driver/data:resident_tensor",
        "//ir",
        "//ir:gpu",
        "//runtime",
        "//runtime:abi",
        "//support:try",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_googletest//:gtest",
    ],
)

tenon_cc_test(
    name = "conformance_test",
    size = "large",
    deps = [
        ":backends",
        ":conformance_cases",
        ":support",
        "//driver",
        "//driver:call",
        "//ir",
    ],
)

tenon_cc_test(
    name = "dependencies_test",
    data = [
        ":example_dependencies",
        ":spirv_dependencies",
        ":vulkan_dependencies",
    ],
    deps = ["@com_google_absl//absl/strings"],
)

tenon_cc_test(
    name = "elementwise_test",
    size = "medium",
    deps = [
        ":support",
        "//codegen/llvm:cpu",
        "//driver",
        "//driver:call",
        "//driver:lower",
        "//driver/data:tensor",
        "//ir",
        "//ir/interpreter",
        "//runtime",
        "//runtime:abi",
        "//tests/fuzz:choices",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_library(
    name = "kernel_cases",
    testonly = True,
    visibility = ["//:tests_users"],
    deps = [
        ":support",
        "//driver:read_script",
        "//ir",
        "//ir/script:parser",
        "//support:files",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "kernels_test",
    size = "medium",
    data = [
        "//:examples/matmul_tiled.tir",
        "//benchmarks:kernels",
    ],
    shard_count = 2,
    deps = [
        ":backends",
        ":kernel_cases",
        ":support",
        "//codegen/spirv:validate",
        "//driver",
        "//driver:call",
        "//driver:lower",
        "//driver:verify",
        "//driver/data:npy",
        "//ir",
        "//ir:gpu",
        "//ir/script:parser",
        "//ir/script:printer",
        "//runtime",
        "//runtime:abi",
        "//support:files",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "long_sums_test",
    size = "medium",
    deps = [
        ":support",
        "//driver",
        "//driver:lower",
        "//driver/data:tensor",
        "//ir",
        "//ir/semantics:argument",
        "//runtime",
        "//runtime:abi",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_test(
    name = "meaning_test",
    size = "medium",
    deps = [
        ":backends",
        ":support",
        "//driver",
        "//driver:call",
        "//driver:kernel",
        "//driver/data:tensor",
        "//ir",
        "//ir/interpreter",
        "//runtime",
        "//runtime:abi",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

tenon_cc_library(
    name = "large_scripts",
    visibility = ["//benchmarks:__pkg__"],
    deps = ["@com_google_absl//absl/strings"],
)

tenon_cc_test(
    name = "large_scripts_test",
    size = "medium",
    deps = [
        ":backends",
        ":large_scripts",
        ":support",
        "//codegen/llvm",
        "//codegen/llvm:cpu",
        "//driver",
        "//driver:call",
        "//driver:kernel",
        "//driver:lower",
        "//driver:verify",
        "//ir",
        "//ir/interpreter",
        "//ir/semantics:argument",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "models",
    testonly = True,
    visibility = ["//:tests_users"],
    deps = [
        ":backends",
        ":support",
        "//driver",
        "//driver:call",
        "//driver:lower",
        "//driver/data:tensor",
        "//graph",
        "//graph:types",
        "//graph/onnx",
        "//graph/onnx:model_text",
        "//ir",
        "//ir/interpreter",
        "//support:try",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status:statusor",
        "@com_google_googletest//:gtest",
    ],
)

tenon_cc_library(
    name = "oracle",
    testonly = True,
    visibility = ["//:tests_users"],
    deps = [
        "//ir",
        "//ir/script:printer",
        "//support:try",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/strings",
        "@z3",
    ],
)

tenon_cc_test(
    name = "oracle_test",
    size = "medium",
    deps = [
        ":oracle",
        ":support",
        "//analysis:bounds",
        "//analysis:races",
        "//analysis/arith:analyzer",
        "//analysis/arith:simplifier",
        "//ir",
        "//ir/script:printer",
        "//ir/semantics:entry_checks",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "schedule_fixture",
    testonly = True,
    visibility = ["//:tests_users"],
    deps = [
        ":support",
        "//ir",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_googletest//:gtest",
    ],
)

tenon_cc_test(
    name = "schedule_reference_test",
    data = ["//:docs/schedules.md"],
    deps = [
        ":support",
        "//driver:lower",
        "//ir",
        "//support:files",
        "//transforms/normalize:script_complete",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "schedules_test",
    size = "medium",
    deps = [
        ":backends",
        ":support",
        "//driver",
        "//driver:call",
        "//driver:lower",
        "//driver:verify",
        "//ir",
        "//tests/fuzz:guarded_call",
        "//transforms/schedule",
        "//transforms/schedule:schedule_text",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "scripts_test",
    size = "medium",
    deps = [
        ":backends",
        ":support",
        "//driver:read_script",
        "//ir",
        "//ir/script:printer",
        "@com_google_absl//absl/status:statusor",
    ],
)

tenon_cc_library(
    name = "support",
    testonly = True,
    visibility = ["//:tests_users"],
    deps = [
        "//analysis:well_formed",
        "//analysis/dependence:accesses",
        "//driver:call",
        "//driver:verify",
        "//ir",
        "//ir/interpreter",
        "//ir/interpreter:rounding_error",
        "//ir/script:parser",
        "//ir/script:printer",
        "//ir/semantics:index_arithmetic",
        "//support:try",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_googletest//:gtest",
    ],
)

tenon_cc_test(
    name = "threads_test",
    size = "medium",
    deps = [
        ":backends",
        ":support",
        "//driver:call",
        "//driver:lower",
        "//ir",
        "//ir:gpu",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "validation",
    testonly = True,
    # Under a sanitizer, the loader looks for the layer on the program's path and not on its own.
    linkopts = ["-Wl,-rpath," + PREFIX + "/lib"],
    visibility = ["//:tests_users"],
    deps = [
        "//driver:software_device",
        "//runtime/vulkan",
        "@com_google_googletest//:gtest",
        "@tenon_software_vulkan//:prefix",
    ],
)

tenon_cc_test(
    name = "vector_maths_test",
    size = "medium",
    deps = [
        ":accuracy",
        ":support",
        "//codegen/llvm:cpu",
        "//driver",
        "@com_google_absl//absl/status",
    ],
)

tenon_cc_library(
    name = "conformance_cases",
    testonly = True,
    visibility = ["//:tests_users"],
    deps = [
        ":support",
        "//driver:call",
        "//driver/data:tensor",
        "//ir",
        "//ir/interpreter",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "byte_products_test",
    deps = [
        ":support",
        "//codegen/llvm:cpu",
        "//driver",
        "//driver:call",
        "//driver:kernel",
        "//driver:read_script",
        "@com_google_absl//absl/log:absl_check",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "layers_test",
    size = "medium",
    deps = [
        ":models",
        ":support",
        "//driver",
        "//driver:call",
        "//ir",
        "//ir/interpreter",
        "//ir/script:printer",
        "//runtime",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "plain_loops_test",
    size = "medium",
    deps = [
        ":support",
        "//codegen/llvm:cpu",
        "//driver",
        "//driver:call",
        "//driver:lower",
        "//ir",
        "//runtime",
        "//tests/fuzz:choices",
        "//tests/fuzz:guarded_call",
        "//tests/fuzz:plain_loops",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "block_products",
    testonly = True,
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":support",
        "//ir",
        "//te:compute",
        "//te:lower",
        "//te:tensor",
        "//te:value",
        "//te/ops:blocks",
        "//te/ops:elementwise",
    ],
)

tenon_cc_test(
    name = "block_products_test",
    size = "medium",
    deps = [
        ":backends",
        ":block_products",
        ":support",
        "//codegen/llvm:cpu",
        "//codegen/spirv:validate",
        "//driver",
        "//driver:call",
        "//driver:kernel",
        "//driver:lower",
        "//ir",
        "//ir:gpu",
        "//te/ops:blocks",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_test(
    name = "state_test",
    deps = [
        ":backends",
        ":support",
        "//driver",
        "//driver:call",
        "//driver:lower",
        "//driver/data:tensor",
        "//ir",
        "//te",
    ],
)

tenon_cc_test(
    name = "vulkan_models_test",
    deps = [
        ":backends",
        ":models",
        ":support",
        "//driver",
        "//driver:call",
        "//driver:verify",
        "//driver/data:resident_tensor",
        "@com_google_absl//absl/strings",
    ],
)
