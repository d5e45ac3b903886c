load("@tenon_software_vulkan//:prebuilt.bzl", "PREFIX")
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
        "//ir:argument",
        "//ir:data_type",
        "//ir:expr",
        "//ir:function",
        "//ir:scalar",
        "//ir/interpreter",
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
        "//ir:argument",
        "//ir:rewrite",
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
        "//ir",
        "//ir:function",
        "//ir:gpu",
        "//ir:try",
        "//runtime",
        "//runtime:abi",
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
        "//ir:function",
        "//ir/interpreter",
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
        "//driver:tensor",
        "//ir:function",
        "//ir:scalar",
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
        "//driver:files",
        "//driver:read_script",
        "//ir:function",
        "//ir/script:parser",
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
        "//driver:files",
        "//driver:lower",
        "//driver:npy",
        "//driver:read_script",
        "//driver:verify",
        "//ir",
        "//ir:function",
        "//ir:gpu",
        "//ir:stmt",
        "//ir:visit",
        "//ir/script:parser",
        "//ir/script:printer",
        "//runtime",
        "//runtime:abi",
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
        "//driver:tensor",
        "//ir:argument",
        "//ir:data_type",
        "//ir:function",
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
        "//driver:read_script",
        "//driver:tensor",
        "//ir:data_type",
        "//ir:function",
        "//ir:scalar",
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
    deps = [
        "@com_google_absl//absl/strings",
    ],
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
        "//ir:argument",
        "//ir:expr",
        "//ir:function",
        "//ir:scalar",
        "//ir/interpreter",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
    ],
)

tenon_cc_library(
    name = "oracle",
    testonly = True,
    visibility = ["//:tests_users"],
    deps = [
        "//ir",
        "//ir:try",
        "//ir/script:printer",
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
        "//ir:entry_checks",
        "//ir/script:printer",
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
        "//driver:files",
        "//driver:lower",
        "//ir",
        "//transforms:script_complete",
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
        "//ir:expr",
        "//ir:function",
        "//ir:scalar",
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
        "//driver:call",
        "//driver:verify",
        "//ir",
        "//ir:equality",
        "//ir:expr",
        "//ir:function",
        "//ir:index_arithmetic",
        "//ir:scalar",
        "//ir:stmt",
        "//ir:try",
        "//ir:visit",
        "//ir/interpreter",
        "//ir/interpreter:rounding_error",
        "//ir/script:parser",
        "//ir/script:printer",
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
        "//runtime/vulkan:device",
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
        "//driver:tensor",
        "//ir:data_type",
        "//ir:function",
        "//ir:operation",
        "//ir:scalar",
        "//ir:stmt",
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
        "//driver:read_script",
        "@com_google_absl//absl/strings",
    ],
)
